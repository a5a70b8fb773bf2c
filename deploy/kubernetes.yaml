# Each pod is an Atoll server that runs every program of atoll.conf. The image is that of the
# Containerfile, with the programs' jars added. See docs/clusters.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: atoll
data:
  atoll.conf: |
    [server]
    stop_grace = 20s
    hibernation_bytes = 4g
    max_snapshot_bytes = 1g
    retention_bytes = 2g

    # Each program may believe that it has 8080. Give each another port of the pod, and a Service.
    [program shop]
    jar = /srv/shop.jar
    ports.8080 = 18081
    ready_port = 8080
    restart = always
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  selector:
    app.kubernetes.io/name: atoll
  ports:
    - name: http
      port: 80
      targetPort: 18081
---
# Names each server's API, as atoll-0.atoll and so on. It needs a token, and has no TLS.
apiVersion: v1
kind: Service
metadata:
  name: atoll
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: atoll
  ports:
    - name: api
      port: 7070
---
# A StatefulSet, since a data directory is for one server at a time.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: atoll
spec:
  serviceName: atoll
  replicas: 2
  # /healthz answers before the programs are ready. They get time to start before the next pod's turn.
  minReadySeconds: 60
  selector:
    matchLabels:
      app.kubernetes.io/name: atoll
  template:
    metadata:
      labels:
        app.kubernetes.io/name: atoll
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      nodeSelector:
        kubernetes.io/arch: amd64
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 7070
        runAsGroup: 7070
        fsGroup: 7070
        # Otherwise each mount would open the tokens to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: atoll
          image: atoll-programs:1
          env:
            # The volume's top folder is root's, and the server wants one of its own.
            - name: ATOLL_DATA_DIR
              value: /var/lib/atoll/data
          ports:
            - name: api
              containerPort: 7070
          resources:
            requests:
              cpu: "1"
              memory: 2Gi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # The probes ask the server, so that one failing program does not take the others with it.
          readinessProbe:
            httpGet:
              path: /healthz
              port: api
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: api
            timeoutSeconds: 5
            failureThreshold: 12
          # Routers get this long to notice that the pod is going.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
          volumeMounts:
            - name: data
              mountPath: /var/lib/atoll
            - name: config
              mountPath: /etc/atoll
              readOnly: true
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: config
          configMap:
            name: atoll
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 8Gi
