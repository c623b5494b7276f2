module github.com/lodeminer/lode/internal/algo/gen

go 1.26.8

require (
	github.com/klauspost/cpuid/v2 v2.4.2 // indirect
	golang.org/x/crypto v0.60.0 // indirect
	golang.org/x/mod v0.44.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/tools v0.54.0 // indirect
)

require (
	github.com/lodeminer/lode v0.0.0
	github.com/mmcloughlin/avo v0.6.0
)

replace github.com/lodeminer/lode => ../../..
