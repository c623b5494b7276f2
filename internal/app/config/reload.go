package config

import "reflect"

// restartFlags are those that a running process cannot change.
var restartFlags = []string{"api-bind", "benchmark", "cpu-affinity", "cpu-priority", "listen", "time-limit", "vault"}

// KeepFrom gives the flags that need a restart the values of a running
// invocation of the same command, and names those that had others.
func (inv *Invocation) KeepFrom(running *Invocation) (differed []string) {
	own, old := flagsOf(inv.Selected()), flagsOf(running.Selected())
	for _, name := range restartFlags {
		flag, was := own["--"+name], old["--"+name]
		if flag != nil && !reflect.DeepEqual(flag.Target.Interface(), was.Target.Interface()) {
			flag.Target.Set(was.Target)
			differed = append(differed, name)
		}
	}
	return differed
}

// Differences names the flags whose values are not those of another invocation
// of the same command. It leaves out those that each pool may have for itself.
func (inv *Invocation) Differences(other *Invocation) (names []string) {
	old := flagsOf(other.Selected())
	for _, flag := range inv.Selected().Flags {
		name := "--" + flag.Name
		if poolFlags[name] == nil && !reflect.DeepEqual(flag.Target.Interface(), old[name].Target.Interface()) {
			names = append(names, flag.Name)
		}
	}
	return names
}
