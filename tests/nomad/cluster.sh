# shellcheck shell=bash
# Sourced by the scripts that `enclose` runs. Starts a Nomad server at 10.70.0.1; start_node N adds
# the client nodeN at 10.70.0.1N. The nodes see the folder srv as /srv.
if [[ $$ != 1 || ! ${ENCLOSED_NOMAD-} || $(ip route show table all) ]]; then
    echo "${0##*/}: run this through tests/nomad/enclose" >&2
    exit 2
fi
# shellcheck source=tests/nomad/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"

here=$source_dir/tests/nomad
shipped=$source_dir/deploy/nomad
export NOMAD_ADDR=http://10.70.0.1:4646 NOMAD_CLI_SHOW_HINTS=0 PATH=$scratch/bin:$PATH
declare -A agents

# Every process ends with this one, and `enclose` removes the files.
explain() {
    api allocations | jq -r '.[] | select(.ClientStatus != "running" or .DeploymentStatus.Healthy != true) |
        "\(.Name) on \(.NodeName) is \(.ClientStatus): \([.TaskStates[]?.Events[-3:][].DisplayMessage])"' || true
    find . -path '*/logs/*.stderr.0' -size +0 -exec tail -v -n 3 {} + | tail -n 60
    tail -n 10 ./*.log
}
trap '(($? == 0)) || explain >&2' EXIT

# api PATH [JQ_ARGUMENT...]
api() {
    get "$NOMAD_ADDR/v1/$1" | jq -r "${@:2}"
}

start_node() {
    unshare --net --mount --uts "$here/node" "$1" >"node$1.log" 2>&1 &
    agents[node$1]=$!
    settles 'ready true' api nodes ".[] | select(.Name == \"node$1\") | \"\(.Status) \(.Drivers.raw_exec.Healthy)\""
}

node_id() {
    api nodes ".[] | select(.Name == \"$1\").ID"
}

# on NODE COMMAND...
on() {
    nsenter --target "${agents[$1]}" --mount --net env -i PATH=/usr/local/bin:/usr/bin:/bin "${@:2}"
}

# run_job KIND [OPTION...]: submits that shipped file.
run_job() {
    nomad job run -detach "${@:2}" "$shipped/$1.nomad.hcl" >/dev/null
}

# running JOB FIELD: of each of its allocations that runs and is to go on.
running() {
    api "job/$1/allocations" ".[] | select(.ClientStatus == \"running\" and .DesiredStatus == \"run\") | .$2"
}

# deployment JOB VERSION: how its release stands.
deployment() {
    api "job/$1/deployments" ".[] | select(.JobVersion == $2).Status"
}

# addresses SERVICE: where Nomad's discovery says that it is.
addresses() {
    api "service/$1" '.[] | "\(.Address):\(.Port)"'
}

# replies SERVICE: of each copy.
replies() {
    local address
    for address in $(addresses "$1"); do
        get --write-out '\n' "http://$address/" || return
    done
}

ip link set lo up
ip link add switch type bridge
ip address add 10.70.0.1/24 dev switch
ip link set switch up

umask 022
mkdir bin srv
cp "$atoll" "$ENCLOSED_NOMAD" bin
cp "$here"/{common,client}.hcl .
{ grep -v '^atoll:' /etc/passwd && echo 'atoll:x:7070:7070::/var/lib/atoll:/usr/sbin/nologin'; } >passwd
{ grep -v '^atoll:' /etc/group && echo 'atoll:x:7070:'; } >group
for version in 1 2 broken; do
    greeter_jar "$version" "srv/greeter-$version.jar"
done
# shellcheck disable=SC2034 # For the tests.
vm=$("$atoll" run -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.vm.name = //p')

nomad agent -config common.hcl -config "$here/server.hcl" -data-dir "$scratch/server" -bind 10.70.0.1 >server.log 2>&1 &
settles 10.70.0.1:4647 api status/leader .
