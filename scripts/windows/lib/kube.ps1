# The Kubernetes API. Windows's curl takes no client certificate from a PEM file, so kubectl makes the calls.

function Invoke-Kubectl([string] $Kubeconfig, [string[]] $Arguments) {
    Assert-Program kubectl.exe (@('--kubeconfig', (Get-Path "k/$Kubeconfig"), '--request-timeout=15s') + $Arguments)
}

# What `join` learnt from the metadata service: name, id and address.
function Get-Machine {
    ConvertFrom-Json (Read-File 'k/state/machine.json')
}

# Leaves a failure where `retire` looks for it. The pool's token may write there, and nowhere else.
function Publish-Report([string] $Report) {
    $machine = Get-Machine
    Write-File 'k/state/report.json' (ConvertTo-Json @{
        apiVersion = 'v1'; kind = 'ConfigMap'
        metadata = @{ namespace = $Node.reportNamespace; name = $machine.id }
        data = @{ node = $machine.name; report = $Report }
    })
    Send-ReportChange @('apply', '--server-side', '--validate=false', '--filename', (Get-Path 'k/state/report.json'))
}

function Unpublish-Report {
    if (-not (Read-File 'k/state/report.json')) { return }
    Send-ReportChange @('delete', '--ignore-not-found', '--wait=false', '--filename', (Get-Path 'k/state/report.json'))
}

function Send-ReportChange([string[]] $Arguments) {
    try {
        $null = Invoke-Kubectl bootstrap-kubelet.conf $Arguments
    } catch {
        Write-Log "The cluster was not told: $($_.Exception.Message)"
    }
}
