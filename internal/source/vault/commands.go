package vault

import (
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// Verify checks every record of some vaults, and names the bad ones. It fails
// unless all the files are in the course's exact format.
func Verify(out io.Writer, paths []string) error {
	a := newAudit(out)
	a.read(paths)
	if err := a.finish(); err != nil {
		return err
	}
	if a.edited > 0 {
		return fmt.Errorf("%s saved with CRLF or a BOM; `lode vault merge` into a new vault makes an exact copy",
			counted(a.edited, "file"))
	}
	return nil
}

// Stats names the bad records of some vaults, and draws a histogram of the
// values of their distinct coins.
func Stats(out io.Writer, paths []string) error {
	a := newAudit(out)
	byValue := make(map[int]int)
	a.found = func(coin Coin) { byValue[coin.Value()]++ }
	a.read(paths)
	drawHistogram(a.out, byValue)
	return a.finish()
}

func drawHistogram(out io.Writer, byValue map[int]int) {
	if len(byValue) == 0 {
		return
	}
	const width = 50
	values := slices.Sorted(maps.Keys(byValue))
	most := slices.Max(slices.Collect(maps.Values(byValue)))
	total, worth := 0, new(big.Int)
	fmt.Fprintf(out, "\n%5s %9s\n", "value", "coins")
	for _, value := range values {
		coins := byValue[value]
		fmt.Fprintf(out, "%5d %9d  %s\n", value, coins, strings.Repeat("#", (coins*width+most-1)/most))
		total += coins
		worth.Add(worth, new(big.Int).Lsh(big.NewInt(int64(coins)), uint(value)))
	}
	fmt.Fprintf(out, "\n%s, worth %d of value 0; the best has value %d\n",
		counted(total, "distinct coin"), worth, values[len(values)-1])
}

func counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
