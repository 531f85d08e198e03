package grade

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A kind is a kind of task. To add one, write a judge and give it a row in kinds. Its keys are fields of Task.
type kind struct {
	name     string
	newJudge func(*Task) (judge, error)
	// needs and takes list the keys that a task must have and those that it may have. Every task may have a key that
	// no kind lists.
	needs, takes []string
}

var kinds = []kind{
	{name: "formula", newJudge: newFormulaJudge, needs: []string{"reference"}, takes: []string{"for"}},
	{name: "rule", newJudge: newRuleJudge, needs: []string{"reference"}, takes: []string{"cost"}},
	{name: "program", newJudge: newProgramJudge, needs: []string{"reference", "original"}, takes: []string{"cost"}},
}

func (k kind) has(key string) bool {
	return slices.Contains(k.needs, key) || slices.Contains(k.takes, key)
}

// kindOf returns the kind of a task, after checking that the task has the keys of that kind.
func kindOf(t *Task) (kind, error) {
	var names []string
	for _, k := range kinds {
		if k.name == t.Kind {
			return k, k.checkKeys(t)
		}
		names = append(names, strconv.Quote(k.name))
	}
	return kind{}, fmt.Errorf("a task's kind is one of %s", strings.Join(names, ", "))
}

func (k kind) checkKeys(t *Task) error {
	for field, value := range reflect.ValueOf(*t).Fields() {
		key := field.Tag.Get("toml")
		isSpecial := slices.ContainsFunc(kinds, func(other kind) bool { return other.has(key) })
		switch {
		case value.IsZero() && slices.Contains(k.needs, key):
			return fmt.Errorf("a task of the kind %q needs `%s`", k.name, key)
		case !value.IsZero() && isSpecial && !k.has(key):
			return fmt.Errorf("a task of the kind %q has no `%s`", k.name, key)
		}
	}
	return nil
}

// allKeys returns the keys that an assignment or one of its tasks may have.
func allKeys() (keys []string) {
	for _, table := range []reflect.Type{reflect.TypeFor[Assignment](), reflect.TypeFor[Task]()} {
		for field := range table.Fields() {
			if key := field.Tag.Get("toml"); key != "" {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
