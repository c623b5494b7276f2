@echo off
rem Fill in the first three settings, then double-click this file. Every long flag
rem of lode --help can be set in the same way. Write a percent sign twice.
setlocal
set "LODE_ALGO="
set "LODE_URL="
set "LODE_USER="
set "LODE_PASS=x"
set "LODE_WORKER=%COMPUTERNAME%"
rem For example:
rem   set "LODE_ALGO=etchash"
rem   set "LODE_URL=stratum+tcp://pool.example:3333 stratum+tcp://backup.example:3333"
rem   set "LODE_USER=WALLET"
rem   set "LODE_TSTOP=80"

cd /d "%~dp0"

:mine
.\lode.exe mine %*
set code=%ERRORLEVEL%
if %code% equ 0 exit /b 0
if %code% equ 1 goto stop
if %code% equ 2 goto stop
echo lode ended with code %code%, and starts again in 3 seconds.
rem Unlike timeout, ping also waits when there is no console.
ping -n 4 127.0.0.1 >nul
goto mine

:stop
echo A restart would not help: see the message above, and the settings in %~nx0.
pause
exit /b %code%
