# Stand-ins for what Install.ps1 needs of Windows: WinRM, msiexec, the registry and a prompt. A
# function hides the cmdlet of its name. Each call is noted as a line of JSON in calls.jsonl.
#
# A machine's name says how it behaves: `down` cannot be reached, `bad` fails the installation,
# `denied` has Windows Installer refuse it, and `old` has tacho already.

$standIns = {
    function Write-Call($Call) {
        $Call.machine = $global:machine
        Add-Content (Join-Path $env:STAND_IN_FOLDER calls.jsonl) (ConvertTo-Json -Compress $Call)
    }

    function Read-Host($Prompt) {
        Write-Call @{ prompt = $Prompt }
        $env:STAND_IN_ANSWER
    }

    function Get-ItemProperty {
        [pscustomobject] @{ PSChildName = '{NAMELESS}' }
        [pscustomobject] @{ PSChildName = '{OTHER}'; DisplayName = 'tachometer' }
        if ($global:machine -eq 'old') {
            [pscustomobject] @{ PSChildName = '{TACHO}'; DisplayName = 'tacho' }
        }
    }

    function Start-Process($FilePath, $ArgumentList, [switch] $NoNewWindow, [switch] $Wait,
                           [switch] $PassThru) {
        $package = if ($ArgumentList -match '^/i "(.*?)"') {
            [Convert]::ToHexString([IO.File]::ReadAllBytes($Matches[1]))
        }
        Write-Call @{ program = $FilePath; arguments = $ArgumentList; package = "$package" }
        $cause = @{
            bad    = 'tacho: Port: wrong'
            denied = 'MSI (s) (0C:EC) [18:15:28:343]: Product: tacho -- Error 1925. No privileges.'
        }[$global:machine]
        if ($cause -and $ArgumentList -match '/l\* "(.*)"$') {
            Set-Content $Matches[1] -Encoding unicode 'Action start', $cause, 'Action ended'
        }
        [pscustomobject] @{ ExitCode = if ($cause) { 1603 } else { 0 } }
    }
}
. $standIns
$global:machine = 'here'

# As with WinRM, the block runs in a session of its own, and all that crosses over is serialized.
function Invoke-Command($ComputerName, $ScriptBlock, $ArgumentList, $Credential) {
    function Copy-Over($Value) {
        , [Management.Automation.PSSerializer]::Deserialize(
            [Management.Automation.PSSerializer]::Serialize($Value, 3))
    }

    if ($ComputerName -eq 'down') { throw 'WinRM cannot reach down' }
    if ($Credential) { Write-Call @{ user = $Credential.UserName } }
    $session = [powershell]::Create()
    [void] $session.AddScript("`$global:machine = '$ComputerName'; $standIns").AddStatement()
    [void] $session.AddScript("$ScriptBlock")
    foreach ($argument in $ArgumentList) { [void] $session.AddArgument((Copy-Over $argument)) }
    Copy-Over $session.Invoke()[0]
}
