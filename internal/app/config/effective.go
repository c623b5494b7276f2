package config

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/lodeminer/lode/internal/app/settings"
)

// WriteEffective writes the command's settings as a config file, with the
// secrets masked. It leaves out those that are not set and have no default.
func (inv *Invocation) WriteEffective(out io.Writer, targets []Target) error {
	all := values(flagsOf(inv.Selected()))
	for _, flag := range poolFlags {
		delete(all, flag.Name) // each pool shows its own
	}
	delete(all, "config")

	pools := []map[string]any{}
	for _, target := range targets {
		entry := target.Settings
		entry.User, entry.Pass, entry.Worker, entry.Enabled = target.Login(), settings.Secret(target.Password), "", false
		pool := values(keysOf(&entry))
		pool["url"] = target.String()
		pools = append(pools, pool)
	}
	all["pools"] = pools

	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(all)
}

func values(flags flagSet) map[string]any {
	values := map[string]any{}
	for _, flag := range flags {
		if flag.Target.IsZero() && !flag.HasDefault {
			continue
		}
		value := flag.Target.Interface()
		if text, ok := value.(fmt.Stringer); ok {
			value = text.String()
		}
		values[flag.Name] = value
	}
	return values
}
