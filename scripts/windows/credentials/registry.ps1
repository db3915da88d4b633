# A kubelet credential provider: trades a token of the pull identity for one of the registry. The kubelet asks only
# about images of that registry. No token is ever an argument, where the process list would show it.
$ErrorActionPreference = 'Stop'

$Bundle = Split-Path $PSScriptRoot
$Node = ConvertFrom-Json ([IO.File]::ReadAllText("$Bundle/node.json"))
foreach ($library in Get-ChildItem "$Bundle/lib" -Filter '*.ps1') { . $library.FullName }
$registry = $Node.imageRegistry
$curl = '--silent', '--show-error', '--fail', '--max-time', '20', '--ssl-revoke-best-effort'

$identity = ConvertFrom-Json (Assert-Program curl.exe ($curl + @(
    '--get', '--noproxy', $Node.metadataAddress, '--header', 'Metadata: true', '--data', 'api-version=2018-02-01',
    '--data-urlencode', "resource=$($registry.audience)", '--data-urlencode', "msi_res_id=$($registry.identity)",
    "http://$($Node.metadataAddress)/metadata/identity/oauth2/token"
)))
$file = "k/state/token-$PID"
try {
    Write-File $file $identity.access_token
    $answer = ConvertFrom-Json (Assert-Program curl.exe ($curl + @(
        '--data', 'grant_type=access_token', '--data-urlencode', "service=$($registry.server)",
        '--data-urlencode', "access_token@$(Get-Path $file)", "https://$($registry.server)/oauth2/exchange"
    )))
} finally {
    Remove-Path $file
}

# The user name is the fixed one that goes with such a token. PowerShell's own output would break a long line.
$login = @{ username = '00000000-0000-0000-0000-000000000000'; password = $answer.refresh_token }
[Console]::WriteLine((ConvertTo-Json -Depth 3 @{
    apiVersion = 'credentialprovider.kubelet.k8s.io/v1'; kind = 'CredentialProviderResponse'
    cacheKeyType = 'Registry'; auth = @{ $registry.server = $login }
}))
