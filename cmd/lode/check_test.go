package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/kernels/keccak"
)

const keccakPool = "-a keccak -o 127.0.0.1:1 -u me "

func TestConfigCheckRefusesWhatMiningRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		keccakPool + "--kernel bogus":                                      `no kernel "bogus"`,
		keccakPool + "--backend cuda --kernel go":                          `no kernel "go"`,
		keccakPool + "--backend cpu --kernel " + keccak.Keccak.GPU[0].Name: "no kernel",
		keccakPool + "-d bogus":                                            `no device "bogus"`,
		keccakPool + "-d all,cpu1":                                         `no device "cpu1"`,
		keccakPool + "--backend cpu -d 1":                                  `no device "1"`,
		keccakPool + "--backend cuda -d opencl0":                           "leaves out opencl",
		keccakPool + "-d 0,1,2 -i 20,21":                                   "2 values for 3 cards",
		keccakPool + "-d 0,1,cpu -i 20,21,22":                              "3 values for 2 cards",
		keccakPool + "--cpu-affinity 0x1" + strings.Repeat("0", 255):       "--cpu-affinity",
		keccakPool + "--listen 4068 --api-bind localhost:4068":             "one port",
		keccakPool + "--listen :4068 --api-bind 127.0.0.1":                 "one port",
		keccakPool + "--api-bind " + defaultListen:                         "one port",
		keccakPool + "--allow-host *.lan":                                  "--allow-host",
		"-a deti --backend cpu --listen 0 --vault missing/coins.txt":       "missing/coins.txt",
		"-a deti --backend cpu --listen 0 --vault .":                       "cannot write to the vault",
	} {
		lode("config check "+line).want(t, exitConfig, want)
		lode(line+" --time-limit 0.1").want(t, exitConfig, want)
	}
}

func TestConfigCheckPassesWhatSomeRigCouldMine(t *testing.T) {
	t.Chdir(t.TempDir())
	lines := []string{
		keccakPool + "-d 7,cuda3,opencl1,0A:00.0,cpu -i 20,21,22,23",
		keccakPool + "--backend cpu -d 0 -i 20,21",
		keccakPool + "--backend cuda -d 0,cpu --kernel GO",
		keccakPool + "--listen 127.0.0.1:0 --api-bind 127.0.0.1:0",
		keccakPool + "--listen 127.0.0.1:4068 --api-bind 127.0.0.2:4068",
		keccakPool + "--listen " + listener(t).Addr().String(),
		keccakPool + "--allow-host Rig1.lan:9467,http://rig2.lan/",
		keccakPool + "--vault missing/coins.txt",
		"-a deti --vault coins.txt",
	}
	for _, spec := range catalog.Algorithms {
		for _, kernel := range spec.GPU {
			lines = append(lines, "-o 127.0.0.1:1 -u me -a "+spec.Name+" --kernel "+kernel.Name)
		}
	}
	for _, line := range lines {
		lode("config check "+line).want(t, exitDone)
	}
	if made, err := os.ReadDir("."); err != nil || len(made) > 0 {
		t.Errorf("config check leaves %v, %v", made, err)
	}
}

func TestDevicesShowsWhatToCallTheProcessor(t *testing.T) {
	for backend, want := range map[string]string{"cpu": "0", "auto,cpu": "cpu"} {
		if got := lode("devices --backend " + backend); !regexp.MustCompile(`(?m)^` + want + ` +cpu +cpu `).MatchString(got.stdout) {
			t.Errorf("--backend %s gives %+v", backend, got)
		}
	}
}
