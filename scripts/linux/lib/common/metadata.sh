# shellcheck shell=bash
# The instance metadata service.

# metadata PATH OUTPUT [CURL-ARGUMENT...]
metadata() {
  http "$2" --get --max-time 20 --noproxy '*' --header 'Metadata: true' "${@:3}" \
    "http://$(doc .metadataAddress)/metadata/$1" || return
  [[ $STATUS == 200 ]] && return
  echo "The metadata service answered HTTP $STATUS: $(head -c 300 "$2")"
  return 1
}

# Leaves it in $RUN/instance.
read_instance_metadata() {
  wait_for "the metadata service" "Run \`pulumi up\` again." metadata instance "$RUN/instance" --data api-version=2021-02-01
}
