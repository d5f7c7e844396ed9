package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/base/diag"
	"github.com/guardrail/guardrail/internal/base/jsondoc"
	"github.com/guardrail/guardrail/internal/config/rule"
	"github.com/guardrail/guardrail/internal/config/settings"
	"github.com/guardrail/guardrail/internal/policy"
)

// keyID tells the keys of a policy apart. A plugin's settings do not merge with the others.
type keyID struct{ name, plugin string }

// setting is a key as one file sets it.
type setting struct {
	settings.Field
	source *settings.Source
}

func (s setting) at() diag.Position { return s.Value.At(s.source.File) }

// counts reports whether Claude Code takes the value, as far as is known.
func (s setting) counts() bool { return s.Key.ReadFrom(s.source.Scope) && s.Key.Takes(s.Value) }

// counting returns the settings that Claude Code takes. Only those can be relied on to
// restrict, whereas a grant is reported wherever it is.
func counting(all []setting) []setting {
	return slices.DeleteFunc(slices.Clone(all), func(s setting) bool { return !s.counts() })
}

// keysOf returns the settings of each key that a policy sets, lowest scope first.
func keysOf(p *policy.Policy) map[keyID][]setting {
	keys := map[keyID][]setting{}
	add := func(plugin string, source *settings.Source) {
		for _, field := range settings.Fields(source.Doc) {
			ignoredInPlugin := plugin != "" && field.Key != nil && !field.Key.ReadFrom(rule.Plugin)
			if !ignoredInPlugin {
				id := keyID{name: field.Name, plugin: plugin}
				keys[id] = append(keys[id], setting{Field: field, source: source})
			}
		}
	}
	for _, source := range p.Sources {
		add("", source)
	}
	for _, plugin := range loadedPlugins(p) {
		add(plugin.ID, plugin.Settings())
	}
	return keys
}

// settings compares every key by its value, in the way that the table of keys gives.
func (c *comparison) settings() {
	before := keysOf(c.before)
	after := keysOf(c.after)
	either := maps.Clone(before)
	maps.Copy(either, after)
	ids := slices.SortedFunc(maps.Keys(either), func(a, b keyID) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.plugin, b.plugin))
	})
	for _, id := range ids {
		c.key(either[id][0].Key, before[id], after[id])
	}
	c.sandboxApproval()
}

func (c *comparison) key(key *settings.Key, before, after []setting) {
	switch {
	case key == nil:
		c.unknownKey(before, after)
	case key.Modelled || key.Widens == settings.Never:
		return
	case key.IsBoolean() && key.Widens != settings.WhenChanged:
		c.toggle(Setting, before, after)
	case key.Widens == settings.WhenLowered:
		c.version(counting(before), counting(after))
	case key.Widens == settings.Allowlist:
		c.allowedValues(counting(before), counting(after))
	case key.Widens == settings.WhenUnset:
		added := harmless("is now set")
		c.entries(Setting, values(counting(before)), values(counting(after)), added, widening("is no longer set"))
	default:
		added := widening("is now set")
		removed := effect{what: "is no longer set", widens: key.Widens == settings.WhenChanged}
		if key.Runs {
			added.what = "now runs a program"
			removed.what = "no longer runs"
		}
		was := values(before)
		c.entries(Setting, was, c.withoutWatch(was, values(after)), added, removed)
	}
}

// changeOf starts a change to a key, at its winning value: the new one if there is any.
func changeOf(kind Kind, before, after []setting) Change {
	all := slices.Concat(before, after)
	last := all[len(all)-1]
	return Change{Kind: kind, Subject: last.Name, At: last.at(), Old: len(after) == 0}
}

// unknownKey shows no value, since it may be a secret.
func (c *comparison) unknownKey(before, after []setting) {
	same := func(a, b setting) bool {
		return a.source.Scope == b.source.Scope && canonical(a.Value) == canonical(b.Value)
	}
	if slices.EqualFunc(before, after, same) {
		return
	}
	change := changeOf(Setting, before, after)
	change.Widens = true
	change.Undecided = true
	switch {
	case len(before) == 0:
		change.What = "is now set"
	case len(after) == 0:
		change.What = "is no longer set"
	default:
		change.What = "has changed"
	}
	change.What += ", and guardrail does not know this key"
	c.add(change)
}

// allowedValues compares a key that admits everything while it is absent.
func (c *comparison) allowedValues(before, after []setting) {
	if (len(before) == 0) == (len(after) == 0) {
		added := widening("is now allowed")
		c.entries(Setting, values(before), values(after), added, harmless("is no longer allowed"))
		return
	}
	change := changeOf(Setting, before, after)
	change.What = "now sets a limit"
	if change.Old {
		change.What = "no longer sets a limit"
		change.Widens = true
	}
	c.add(change)
}

// version compares the lowest version that may run.
func (c *comparison) version(before, after []setting) {
	winner := func(all []setting) string {
		if len(all) == 0 {
			return "unset"
		}
		return all[len(all)-1].Value.Text
	}
	if winner(before) == winner(after) {
		return
	}
	was := versionNumbers(winner(before))
	is := versionNumbers(winner(after))
	raised := was != nil && slices.Compare(is, was) >= 0
	change := changeOf(Setting, before, after)
	change.Subject += ": " + winner(before) + " to " + winner(after)
	change.What = "has changed"
	change.Widens = len(before) > 0 && !raised
	c.add(change)
}

// versionNumbers returns nil for a version that is more than numbers and dots.
func versionNumbers(version string) (numbers []int) {
	for part := range strings.SplitSeq(version, ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// values lists what the settings of one key amount to: lists join, objects merge by member,
// and of other values the highest wins.
func values(all []setting) (entries []entry) {
	slots := map[string]int{}
	// put gives a name its one entry, and returns the key that it had.
	put := func(name string, next entry) (previous string) {
		if i, taken := slots[name]; taken {
			previous = entries[i].key
			entries[i] = next
			return previous
		}
		slots[name] = len(entries)
		entries = append(entries, next)
		return ""
	}
	for _, s := range all {
		// A grant that moves to where Claude Code takes it is a new grant.
		mark := strconv.FormatBool(s.counts())
		isCollection := s.Value.Kind() >= jsondoc.List && !s.Key.Runs
		switch {
		case !isCollection:
			subject := s.Name + ": " + shown(s.Value)
			put(mark, entry{key: mark + canonical(s.Value), subject: subject, at: s.at()})
		case s.Value.Kind() == jsondoc.Object:
			// A member's value is never shown: those of env are secrets.
			for name, member := range s.Value.Members() {
				slot := fmt.Sprintf("%s%q", mark, name)
				key := slot + canonical(member)
				overridden := put(slot, entry{key: key, subject: s.Name + "." + name, at: member.At(s.source.File)})
				entries[slots[slot]].key += overridden
			}
		case s.Value.Len() == 0 && s.Key.Widens == settings.WhenChanged:
			// An empty allowedHttpHookUrls admits no URL, and an absent one admits all.
			entries = append(entries, entry{key: mark, subject: s.Name + ": []", at: s.at()})
		default:
			for element := range s.Value.Elements() {
				subject := s.Name + ": " + shown(element)
				key := mark + canonical(element)
				entries = append(entries, entry{key: key, subject: subject, at: element.At(s.source.File)})
			}
		}
	}
	return entries
}

func shown(value *jsondoc.Value) string {
	if value.Kind() == jsondoc.String {
		return value.Text
	}
	return canonical(value)
}

// sandboxApproval covers the one way in which a sandbox widens: by default, the commands that
// run in it need no approval.
func (c *comparison) sandboxApproval() {
	const name = "autoAllowBashIfSandboxed"
	_, wasEnabled := c.before.Highest(jsondoc.Bool, "sandbox", "enabled")
	source, enabled := c.after.Highest(jsondoc.Bool, "sandbox", "enabled")
	if wasEnabled.True() || !enabled.True() {
		return
	}
	at := enabled.At(source.File)
	if source, approves := c.after.Highest(jsondoc.Bool, "sandbox", name); approves.True() {
		at = approves.At(source.File)
	} else if approves != nil {
		return
	}
	c.add(Change{Kind: Setting, Widens: true, Subject: "sandbox." + name, What: "is now in effect", At: at})
}
