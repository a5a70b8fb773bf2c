discovery.type: single-node
network.host: 127.0.0.1
http.port: 0
transport.port: 0
node.name: atoll
node.portsfile: true
cluster.routing.allocation.disk.threshold_enabled: false
