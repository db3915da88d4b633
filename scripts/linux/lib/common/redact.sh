# shellcheck shell=bash
# The filter through which every log passes before it leaves its machine.

redact() {
  sed --regexp-extended '
    /-----BEGIN [A-Z ]*PRIVATE KEY/,/-----END [A-Z ]*PRIVATE KEY/ s/.*/[key]/
    s/\b[a-z0-9]{6}\.[a-z0-9]{16}\b/[token]/g
    s/eyJ[A-Za-z0-9._=-]{20,}/[token]/g
    s/LS0tLS1CRUdJTi[A-Za-z0-9+\/=]+/[key]/g
    s#(://)[^/@[:space:]]+@#\1[user]@#g
    s/(\bsig=|Bearer )[^&[:space:]"]+/\1[token]/g
    s/((password|client_?secret|account_?key)\\?"?[=:] ?)(\\?"([^"\\]|\\[^"])*\\?"|[^[:space:]]+)/\1[secret]/gI'
}
