# Verified downloads.

# The query may be a secret, so no message has it.
function Receive-File([string] $Url, [string] $Output, [string] $Query = '') {
    Wait-Until $Url 'Check that the machine can resolve and reach that host.' {
        # A private CA seldom publishes revocations, which Windows would otherwise insist on.
        $curl = Invoke-Program curl.exe @(
            '--silent', '--show-error', '--location', '--globoff', '--ssl-revoke-best-effort',
            '--connect-timeout', '10', '--speed-limit', '1024', '--speed-time', '30',
            '--output', $Output, '--write-out', '%{http_code}', "$Url$Query"
        )
        $Run.code = if (5, 6, 7, 28 -contains $curl.status) { $ExitCodes.outbound } else { $ExitCodes.download }
        if ($curl.status -eq 60) {
            Stop-Run "The TLS certificate of $Url is not trusted." `
                'Add its CA to customCloudProfile.customCloudRootCertificates.'
        }
        if ($curl.status -ne 0) { throw $curl.text }
        if ($curl.text -match '^(408|429|5\d\d)$') { throw "HTTP $($curl.text)" }
        if ($curl.text -ne '200') {
            Stop-Run "$Url answered HTTP $($curl.text)." 'Check the address, the version and the mirror.'
        }
    }
}

# A checksum file holds one bare digest, or a digest and a name on each line.
function Get-ListedDigest([string] $File, [string] $Name) {
    foreach ($line in Get-Content $File) {
        if ($line.Trim() -match "^([0-9a-f]{64})(\s+\*?(.*/)?$([regex]::Escape($Name)))?$") { return $Matches[1] }
    }
}

function Assert-Digest([string] $Url, [string] $File, [string] $Expected, [string] $Setting) {
    $actual = (Get-FileHash $File -Algorithm SHA256).Hash.ToLower()
    if ($actual -ne $Expected) {
        Stop-Run "$Url has the SHA-256 digest $actual, not $Expected." `
            "Find out why the file differs before you change $Setting."
    }
}

function Install-Download($Download) {
    $stamp = "k/state/downloads/$($Download.name)"
    $wanted = "$($Download.url) $($Download.sha256)"
    if ((Test-Path (Get-Path $Download.destination)) -and (Read-File $stamp) -ceq $wanted) { return }
    Enter-Step download "Downloading $($Download.name)"
    Remove-Path $stamp
    $file = Join-Path (New-Folder 'k/state') 'incoming'
    $setting = "windowsProfile.downloads.$($Download.name).sha256"
    $expected = $Download.sha256
    if (-not $expected) {
        Receive-File $Download.checksums $file
        $fileName = $Download.url.Split('/')[-1]
        $expected = Get-ListedDigest $file $fileName
        if (-not $expected) { Stop-Run "$($Download.checksums) has no digest for $fileName." "Set $setting." }
    }
    Receive-File $Download.url $file
    Assert-Digest $Download.url $file $expected $setting
    if ($null -eq $Download.unpack) {
        $null = New-Folder (Split-Path $Download.destination)
        Move-Item $file (Get-Path $Download.destination) -Force
    } else {
        $folder = New-Folder $Download.destination
        $null = Assert-Program tar.exe @('-xf', $file, '-C', $folder, '--strip-components', $Download.unpack)
        Remove-Item $file
    }
    Write-File $stamp $wanted
}
