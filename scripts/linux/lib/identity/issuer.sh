# shellcheck shell=bash
# Publishes what Entra ID needs to verify this cluster's service-account tokens.

# try_publish PATH: copies one of the API server's documents to the issuer's container, and reads it back as anyone.
try_publish() {
  local url
  url=$(doc .issuer)$1
  kube get --raw "$1" >"$RUN/document" || return
  if http "$RUN/published" --max-time 30 "$url" && [[ $STATUS == 200 ]] && same_content "$RUN/document" "$RUN/published"; then
    return
  fi
  authorize storage || return
  http /dev/null --max-time 30 --request PUT --header "@$RUN/storage.header" --header 'x-ms-version: 2023-11-03' \
    --header "x-ms-date: $(date -u '+%a, %d %b %Y %T GMT')" --header 'x-ms-blob-type: BlockBlob' \
    --header 'Content-Type: application/json' --data-binary "@$RUN/document" "$url" || return
  if [[ $STATUS == 201 ]]; then
    echo "$url is written, and cannot be read without credentials yet."
  else
    echo "Blob storage answered HTTP $STATUS."
  fi
  return 1
}

publish_issuer() {
  local path
  doc .issuer >/dev/null || return 0
  step azure "Publishing the service-account issuer"
  for path in /openid/v1/jwks /.well-known/openid-configuration; do
    wait_for "blob storage" "$AZURE_ADVICE Azure Policy may also forbid anonymous reads." try_publish "$path"
  done
}
