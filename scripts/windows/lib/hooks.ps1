# The user's own scripts. Each runs until it has succeeded once.

function Get-Secrets {
    ConvertFrom-Json ([IO.File]::ReadAllText("$Bundle/secrets.json"))
}

function Invoke-Hooks([string] $Stage) {
    foreach ($hook in (Get-Secrets).hooks) {
        $stem = "k/state/hooks/$Stage-$($hook.name)"
        if ($hook.stage -ne $Stage -or (Read-File "$stem.done")) { continue }
        $file, $output, $errors = 'ps1', 'out', 'err' | ForEach-Object { Get-Path "$stem.$_" }
        Write-File "$stem.ps1" $hook.content
        if ($hook.url) {
            Enter-Step download "Downloading the script $($hook.name)"
            Receive-File $hook.url $file $hook.query
            if ($hook.sha256) { Assert-Digest $hook.url $file $hook.sha256 'sha256 in extensionProfiles' }
        }
        Enter-Step hook "Running the script $($hook.name)" $errors
        # Unlike a plain call, this passes the arguments on as they were quoted.
        $process = Start-Process powershell.exe -PassThru -NoNewWindow `
            -RedirectStandardOutput $output -RedirectStandardError $errors `
            -ArgumentList "-NoProfile -NonInteractive -ExecutionPolicy Bypass -File $file $($hook.arguments)"
        # Windows PowerShell knows the exit code only if the handle was taken before the end.
        $null = $process.Handle
        $process.WaitForExit()
        if ($process.ExitCode -ne 0) {
            Stop-Run "The script ended with status $($process.ExitCode)." "Correct it. Its output is in $output."
        }
        Write-File "$stem.done" 'yes'
    }
}
