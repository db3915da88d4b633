@powershell.exe -NoProfile -NonInteractive -ExecutionPolicy Bypass -File "%~dp0registry.ps1"
