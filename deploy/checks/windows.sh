# shellcheck shell=bash disable=SC2034,SC2154 # check.sh sources this, and shares its variables

check_windows() {
	unzip -q "$dist"/lode-*-windows-amd64.zip
	mv lode-*-windows-amd64 'my rig' # a space, as in many a home folder
	start_wine
	mines wine 'my rig/lode.exe'
	vault_takes_wildcards
	bat_stops_at_bad_settings
	bat_mines_and_restarts
}

start_wine() {
	# Wine's OpenCL would pass on the host's. Mono and Gecko would be downloaded.
	export WINEPREFIX=$PWD/wine WINEDEBUG=-all WINEDLLOVERRIDES='opencl=;mscoree=;mshtml='
	at_exit='wineserver --kill'
	mkdir "$WINEPREFIX"
	wineserver --persistent
	wineboot --init >wineboot.log 2>&1 || fail "wineboot: $(cat wineboot.log)"

	# Go's runtime needs ProcessPrng, which Wine 8 has only under an older name.
	printf '%s\n' 'LIBRARY bcryptprimitives.dll' EXPORTS 'ProcessPrng = advapi32.SystemFunction036' >prng.def
	x86_64-w64-mingw32-ld --shared --entry 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" prng.def
}

vault_takes_wildcards() {
	mkdir rig1 rig2
	touch rig1/coins.txt rig2/COINS.TXT
	wine 'my rig/lode.exe' vault verify 'rig?\*.txt' >vault.log 2>&1 || fail "$(cat vault.log)"
	[[ $(grep -c '^rig[12].*0 good' vault.log) == 2 ]] || fail "not both vaults: $(cat vault.log)"
}

bat_stops_at_bad_settings() {
	local code=0
	timeout 60 wine cmd /c 'my rig\mine.bat' </dev/null >unfilled.log 2>&1 || code=$?
	[[ $code == 2 && $(<unfilled.log) == *"no algorithm"* ]] || fail "the unfilled mine.bat gives $code: $(<unfilled.log)"
}

# With -r 0 lode exits when its pool does, and the script must start it again.
bat_mines_and_restarts() {
	local pool url
	tar -xf "$dist"/lode-*-linux-amd64.tar.gz --strip-components=1
	./lode pool --listen 127.0.0.1:0 --difficulty 1e-3 >pool.log &
	pool=$!
	url=$(logged pool.log 'stratum\+tcp://[0-9.:]+')
	sed -i "s|ALGO=\"|ALGO=keccak\"|; s|URL=\"|URL=$url\"|; s|USER=\"|USER=WALLET\"|" 'my rig/mine.bat'
	wine cmd /c 'my rig\mine.bat' --backend cpu -t 1 --listen 0 -r 0 </dev/null >bat.log 2>&1 &
	logged bat.log 'share accepted'
	kill "$pool"
	logged bat.log 'code 4, and starts again'
	./lode pool --listen "${url#*//}" --difficulty 1e-3 >second-pool.log &
	logged second-pool.log 'WALLET\.\w+'
}
