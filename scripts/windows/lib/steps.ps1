# Steps, retries and failure reports. $Run holds the state of one run, which its supervisor shares.

# As on Linux. Those from 210 on are Windows's own.
$ExitCodes = @{
    service = 4; hook = 26; download = 31; kubelet = 34; image = 35; outbound = 50; api = 51; host = 200; azure = 201
    feature = 210; network = 211; ssh = 212
}

# $Evidence is a log whose end explains a failure of this step.
function Enter-Step([string] $Kind, [string] $Text, [string] $Evidence = '') {
    $Run.code = $ExitCodes[$Kind]
    $Run.step = $Text
    $Run.evidence = $Evidence
    Write-Stamped '==' $Text
}

# `kubewright status` reads these lines.
function Write-Stamped([string] $Mark, [string] $Text) {
    Write-Log "$Mark $((Get-Date).ToUniversalTime().ToString('s'))Z $Text"
}

function Write-Log([string] $Text) {
    [IO.File]::AppendAllText($Run.log, "$(Hide-Token $Text)`n")
}

# Ends the run, even from inside a retry.
function Stop-Run([string] $Cause, [string] $Next) {
    $Run.cause = $Cause
    $Run.next = $Next
    throw $Cause
}

# Repeats $Attempt until it throws nothing, or time is up, and returns its output.
function Wait-Until([string] $What, [string] $Advice, [scriptblock] $Attempt) {
    $Run.waiting = $What
    $reason = ''
    for ($tries = 1; ; $tries++) {
        try {
            $outcome = & $Attempt
            $Run.waiting = ''
            return $outcome
        } catch {
            if ($Run.cause) { throw }
            if ($_.Exception.Message -ne $reason) { Write-Log "waiting for ${What}: $($_.Exception.Message)" }
            $reason = $_.Exception.Message
        }
        if ((Get-Date) -ge $Run.deadline) { Stop-Run "Time ran out while waiting for $What. $reason" $Advice }
        Start-Sleep -Seconds ([Math]::Min($tries, 10))
    }
}

# Returns a program's status and all that it printed. Windows PowerShell drops empty arguments and garbles double
# quotes, so no argument may be or have one.
function Invoke-Program([string] $Name, [string[]] $Arguments) {
    $null = Get-Command $Name
    # Otherwise Windows PowerShell throws at the first line of standard error.
    $ErrorActionPreference = 'Continue'
    $lines = & $Name @Arguments 2>&1 | ForEach-Object { "$_" }
    @{ status = $LASTEXITCODE; text = ($lines -join "`n").Trim() }
}

function Assert-Program([string] $Name, [string[]] $Arguments, [int[]] $Accepted = @(0)) {
    $result = Invoke-Program $Name $Arguments
    if ($Accepted -notcontains $result.status) { throw "$Name ended with status $($result.status): $($result.text)" }
    $result.text
}

# The action gets a thread of its own, for a command that hangs. Waits notice the deadline themselves.
function Invoke-Supervised([string] $Name) {
    $Run = [hashtable]::Synchronized(@{
        log = Get-Path "var/log/kubewright/$Name.log"; deadline = (Get-Date).AddSeconds($Node.stepSeconds)
        cause = ''; next = 'Read the log below, lift the cause, and run `pulumi up` again.'; waiting = ''
    })
    $null = [IO.Directory]::CreateDirectory((Split-Path $Run.log))
    if (Test-Path $Run.log) { Move-Item $Run.log "$($Run.log).previous" -Force }
    Enter-Step host 'Starting'
    $shell = [powershell]::Create().AddCommand("$Bundle/main.ps1").AddArgument($Name).AddArgument($Run)
    $running = $shell.BeginInvoke()
    if (-not $running.AsyncWaitHandle.WaitOne($Node.totalSeconds * 1000)) {
        $Run.cause = "A command still ran after $($Node.totalSeconds) seconds."
        if ($Run.waiting) { $Run.cause += " It was waiting for $($Run.waiting)." }
        $null = $shell.BeginStop($null, $null)
        return $Run
    }
    try {
        $null = $shell.EndInvoke($running)
    } catch {
        if (-not $Run.cause) { $Run.cause = $_.Exception.GetBaseException().Message }
    }
    $shell.Dispose()
    $Run
}

# Azure returns only the last 4 KB, and plain ASCII is the same in every code page.
function Format-Report([string] $Name) {
    $lines = @(Get-Content $Run.log -Tail 6)
    if ($Run.evidence) {
        $evidence = @(Get-Content $Run.evidence -Tail 200 -ErrorAction SilentlyContinue)
        $lines += $evidence -notmatch '^I\d{4} ' | Select-Object -Last 8
    }
    $tail = @($lines | ForEach-Object { Limit-Text $_ 260 }) -join "`n"
    @(
        "$Name failed on $($env:COMPUTERNAME.ToLower()) with exit code $($Run.code)"
        "Step:  $($Run.step)"
        "Cause: $(Limit-Text $Run.cause 1900)"
        "Next:  $($Run.next)"
        "Log ($($Run.log)):"
        $tail.Substring([Math]::Max(0, $tail.Length - 1400))
    ) -join "`n" -replace '[^\n -~]', '?'
}

function Limit-Text([string] $Text, [int] $Length) {
    $Text = Hide-Token $Text
    $Text.Substring(0, [Math]::Min($Length, $Text.Length))
}

function Hide-Token([string] $Text) {
    $Text -creplace '\b[a-z0-9]{6}\.[a-z0-9]{16}\b|eyJ[A-Za-z0-9._-]{20,}', '[token]'
}
