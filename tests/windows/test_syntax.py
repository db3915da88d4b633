"""The scripts are for Windows PowerShell 5.1, and only 7 can run here. So they keep to what both have."""

import json
from pathlib import Path

import pytest

from tests.support.models import ROOT
from tests.windows.machine import run_pwsh

SCRIPTS = sorted((ROOT / "scripts/windows").rglob("*.ps1"))
# Each command that is neither the scripts' own nor a stub, with parameters that it has in 5.1.
COMMANDS = {
    "ConvertFrom-Json": "",
    "ConvertTo-Json": "Depth",
    "ForEach-Object": "",
    "Get-ChildItem": "Filter",
    "Get-Command": "",
    "Get-Content": "ErrorAction Tail",
    "Get-FileHash": "Algorithm",
    "Join-Path": "",
    "Move-Item": "Force",
    "Remove-Item": "Force Recurse",
    "Select-Object": "Last",
    "Set-StrictMode": "Version",
    "Split-Path": "",
    "Start-Process": "ArgumentList NoNewWindow PassThru RedirectStandardError RedirectStandardOutput",
    "Test-Path": "",
    "Where-Object": "",
}
NEWER_TOKENS = {"AndAnd", "OrOr", "QuestionMark", "QuestionQuestion", "QuestionQuestionEquals", "QuestionDot", "Clean"}
DESCRIBE = """
ConvertTo-Json -Depth 5 @(foreach ($file in $args) {
    $tokens = $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseFile($file, [ref] $tokens, [ref] $errors)
    $nodes = $tree.FindAll({ $true }, $true) | Group-Object { $_.GetType().Name } -AsHashTable -AsString
    @{
        errors = @($errors | ForEach-Object Message); tokens = @($tokens | ForEach-Object { "$($_.Kind)" })
        functions = @($nodes.FunctionDefinitionAst.Name)
        calls = @(foreach ($call in $nodes.CommandAst) {
            @{ name = $call.GetCommandName(); words = $call.CommandElements.Count
               parameters = @($call.CommandElements.ParameterName | Where-Object { $_ }) }
        })
    }
})
"""


def test_the_scripts_use_only_what_windows_powershell_has(powershell, tmp_path):
    (tmp_path / "describe.ps1").write_text(DESCRIBE)
    stubs = Path(__file__).parent / "stubs/Windows/Windows.psm1"
    *files, stubbed = json.loads(run_pwsh("-File", tmp_path / "describe.ps1", *SCRIPTS, stubs, home=tmp_path).stdout)
    known = {name for file in (*files, stubbed) for name in file["functions"]}
    for path, file in zip(SCRIPTS, files, strict=True):
        assert not file["errors"] and not NEWER_TOKENS & set(file["tokens"]), path
        for call in file["calls"]:
            if call["name"] and call["name"] not in known:
                assert set(call["parameters"]) <= set(COMMANDS[call["name"]].split()), (path, call)
                assert call["name"] != "Join-Path" or call["words"] == 3, path


def test_the_scripts_are_ascii_and_cannot_end_the_here_string_that_carries_them():
    for path in SCRIPTS:
        text = path.read_text()
        assert text.isascii() and "\n'@" not in text and text.endswith("\n"), path


@pytest.mark.long
def test_the_declaration_of_the_networking_call_compiles(powershell, tmp_path):
    library = ROOT / "scripts/windows/lib/network.ps1"
    result = run_pwsh(
        "-Command", f". '{library}'; try {{ Invoke-Hns GET /networks }} catch {{ \"$_\" }}", home=tmp_path
    )
    assert result.stdout.startswith('Exception calling "HNSCall"')  # Only the library itself is missing.
