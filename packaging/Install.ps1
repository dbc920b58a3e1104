<#
.SYNOPSIS
Installs, upgrades or removes tacho, on this machine or on others through WinRM.

.DESCRIPTION
Gives one object for each machine, with ComputerName, Succeeded, ExitCode (msiexec's) and Message.
If any machine failed, it ends with an error after it has tried them all.

.PARAMETER Msi
The MSI, as a file or a URL. It is fetched once, here, and sent to the other machines.

.PARAMETER Config
The options of PerfTap's installer: HostName (asked for if missing), Port (8125), Key (none),
SampleInterval (00:00:05), Format (StatSite), DefinitionPaths (system) and CounterNames (none).

.PARAMETER Upgrade
Keeps the settings that each machine has. A Config replaces them all, with the defaults for what it
leaves out. An edited config is never replaced, with or without this.

.PARAMETER Uninstall
Stops and removes the service and the program, and keeps the config and the logs.

.EXAMPLE
.\Install.ps1 .\tacho.msi @{ HostName = 'metrics.example'; Key = 'servers' }

.EXAMPLE
.\Install.ps1 https://files.example/tacho.msi -Upgrade -ComputerName web01, web02
#>
[CmdletBinding(DefaultParameterSetName = 'Install')]
param(
    [Parameter(ParameterSetName = 'Install', Position = 0, Mandatory = $true)]
    [Parameter(ParameterSetName = 'Uninstall', Position = 0)]
    [string] $Msi,
    [Parameter(ParameterSetName = 'Install', Position = 1)]
    [hashtable] $Config = @{},
    [Parameter(ParameterSetName = 'Install')]
    [switch] $Upgrade,
    [Parameter(ParameterSetName = 'Uninstall', Mandatory = $true)]
    [switch] $Uninstall,
    # An empty list must not come to mean this machine.
    [ValidateNotNullOrEmpty()]
    [string[]] $ComputerName,
    [pscredential] $Credential
)

Set-StrictMode -Version 2
$ErrorActionPreference = 'Stop'

function Get-Options([hashtable] $Given) {
    $options = [ordered] @{
        HostName        = ''
        Port            = 8125
        Key             = ''
        SampleInterval  = '00:00:05'
        Format          = 'StatSite'
        DefinitionPaths = 'system'
        CounterNames    = @()
    }
    foreach ($key in $Given.psbase.Keys) {
        # PerfTap 0.1.1 calls the host Server.
        $name = if ($key -eq 'Server') { 'HostName' } else { "$key" }
        if (-not $options.Contains($name)) {
            throw "Config has an unknown key '$key'; the keys are $($options.Keys -join ', ')."
        }
        $options[$name] = $Given[$key]
    }
    if (-not $options.HostName) { $options.HostName = Read-Host 'Host name of the receiver' }
    if (-not $options.HostName) { throw 'HostName is required.' }
    # To the MSI, an empty property is one that was not given.
    if (-not $options.DefinitionPaths) { $options.DefinitionPaths = ';' }
    $options
}

# On msiexec's command line a quote is doubled, and a backslash means nothing.
function Format-Properties($Options) {
    $words = foreach ($name in $Options.Keys) {
        $value = @($Options[$name]) -join ';'
        if ($value) { '{0}="{1}"' -f $name.ToUpperInvariant(), $value.Replace('"', '""') }
    }
    $words -join ' '
}

function Read-Package([string] $Source) {
    if ($Source -notmatch '^https?://') {
        return , [IO.File]::ReadAllBytes((Convert-Path -LiteralPath $Source))
    }
    if ($Source -match '^http:') {
        Write-Warning "Anyone on the way from $Source can change what is installed; use https."
    }
    # Older .NET does not offer TLS 1.2 by itself. Zero leaves the choice to the system.
    if ([int] [Net.ServicePointManager]::SecurityProtocol -ne 0) {
        [Net.ServicePointManager]::SecurityProtocol =
            [Net.ServicePointManager]::SecurityProtocol -bor [Net.SecurityProtocolType]::Tls12
    }
    $ProgressPreference = 'SilentlyContinue'
    , (Invoke-WebRequest -Uri $Source -UseBasicParsing).RawContentStream.ToArray()
}

# Runs on each machine, so it can use nothing else of this script. Without a package it uninstalls.
$work = {
    param([byte[]] $Package, [string] $Properties, [bool] $IsUpgrade)
    $ErrorActionPreference = 'Stop'

    $products = 'HKLM:\SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall\*'
    $product = Get-ItemProperty $products -ErrorAction SilentlyContinue |
        Where-Object { $_.PSObject.Properties['DisplayName'] -and $_.DisplayName -eq 'tacho' } |
        Select-Object -First 1
    # A 32-bit process, as deployment tools often start, is shown another list of products.
    if ($env:PROCESSOR_ARCHITEW6432 -and ($IsUpgrade -or -not $Package)) {
        throw "a 32-bit PowerShell cannot find tacho; use the one in $env:SystemRoot\Sysnative."
    }
    if (-not $product -and -not $Package) {
        return @{ Succeeded = $true; ExitCode = $null; Message = 'was not installed' }
    }
    if (-not $product -and $IsUpgrade) { throw 'tacho is not installed; leave out -Upgrade.' }

    $folder = Join-Path ([IO.Path]::GetTempPath()) "tacho-$([guid]::NewGuid())"
    $file = Join-Path $folder 'tacho.msi'
    $log = Join-Path $folder 'msiexec.log'
    [void] [IO.Directory]::CreateDirectory($folder)
    try {
        if ($Package) {
            [IO.File]::WriteAllBytes($file, $Package)
            $task = "/i `"$file`" $Properties"
        } else {
            $task = "/x $($product.PSChildName)"
        }
        $code = (Start-Process "$env:SystemRoot\System32\msiexec.exe" -NoNewWindow -Wait -PassThru `
                -ArgumentList "$task /qn /norestart /l* `"$log`"").ExitCode
        $said = if (Test-Path -LiteralPath $log) {
            Get-Content -LiteralPath $log | ForEach-Object {
                # The last is the form of Windows Installer's own errors: 'Error 1925. You do not'.
                if ($_ -cmatch '(?:^|-- )(?:tacho: (.*)|((?:A newer version of tacho|\w+ \d{4}\. ).*))') {
                    "$($Matches[1])$($Matches[2])".Trim()
                }
            } | Select-Object -Unique
        }
    } finally {
        # A virus scanner may still hold a file, and that does not undo the installation.
        try { [IO.Directory]::Delete($folder, $true) } catch { Write-Warning "$folder is left: $_" }
    }

    $meanings = @{
        0    = if (-not $Package) { 'uninstalled' } elseif ($product) { 'upgraded' } else { 'installed' }
        1618 = 'another installation is in progress'
        1620 = 'the file is not an MSI'
        1625 = 'not allowed; run this as an administrator'
        3010 = 'done, once the machine is restarted'
    }
    $meaning = if ($meanings.ContainsKey($code)) { $meanings[$code] } else { 'msiexec failed' }
    @{
        Succeeded = $code -eq 0 -or $code -eq 3010
        ExitCode  = $code
        Message   = (@($meaning) + @($said) | Where-Object { $_ }) -join '; '
    }
}

function Invoke-Work([string] $Machine, [object[]] $Arguments) {
    try {
        if ($Machine) {
            $remoting = @{ ComputerName = $Machine; ScriptBlock = $work; ArgumentList = $Arguments }
            if ($Credential) { $remoting.Credential = $Credential }
            $outcome = Invoke-Command @remoting
        } else {
            $outcome = & $work @Arguments
        }
    } catch {
        $outcome = @{ Succeeded = $false; ExitCode = $null; Message = $_.Exception.Message }
    }
    [pscustomobject] @{
        ComputerName = if ($Machine) { $Machine } else { [Environment]::MachineName }
        Succeeded    = $outcome.Succeeded
        ExitCode     = $outcome.ExitCode
        Message      = $outcome.Message
    }
}

$package = $null
$properties = ''
if (-not $Uninstall) {
    if (-not $Upgrade -or $Config.psbase.Count) { $properties = Format-Properties (Get-Options $Config) }
    $package = Read-Package $Msi
    if ($package.Length -eq 0) { throw "$Msi is empty." }
}

$failed = @()
foreach ($machine in $(if ($ComputerName) { $ComputerName } else { '' })) {
    $result = Invoke-Work $machine @($package, $properties, [bool] $Upgrade)
    if (-not $result.Succeeded) { $failed += "$($result.ComputerName) ($($result.Message))" }
    $result
}
if ($failed) { throw "Failed on $($failed -join ', ')" }
