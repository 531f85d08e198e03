package equiv

import (
	"encoding/json"
	"fmt"
	"strings"
)

// abbreviated keeps an input with large arrays from filling the screen. A short one stays JSON, to be pasted. In a long
// one, equal elements in a row are counted, as in `[0 × 40, 1]`, so that the few which matter can be seen.
func abbreviated(input string) string {
	const longestPlain, longestCounted, shown = 400, 4000, 400
	if len(input) <= longestPlain {
		return input
	}
	switch counted := withRunsCounted(input); {
	case len(counted) > longestCounted:
		return fmt.Sprintf("%.*s… (the JSON has all %d bytes)", shown, counted, len(input))
	case counted != input:
		return counted + " (the JSON has each element)"
	}
	return input
}

// withRunsCounted rewrites the arrays of a JSON value, and keeps the order of its keys.
func withRunsCounted(value string) string {
	if value[0] != '[' && value[0] != '{' {
		return value
	}
	d := json.NewDecoder(strings.NewReader(value))
	_, _ = d.Token() // the bracket
	var items []string
	for d.More() {
		prefix := ""
		if value[0] == '{' {
			key, _ := d.Token()
			prefix = fmt.Sprintf("%q: ", key)
		}
		var item json.RawMessage
		if d.Decode(&item) != nil {
			return value
		}
		items = append(items, prefix+withRunsCounted(string(item)))
	}
	return value[:1] + strings.Join(countRuns(items), ", ") + value[len(value)-1:]
}

func countRuns(items []string) (counted []string) {
	const shortestRun = 4
	for len(items) > 0 {
		length := 1
		for length < len(items) && items[length] == items[0] {
			length++
		}
		if length >= shortestRun {
			counted = append(counted, fmt.Sprintf("%s × %d", items[0], length))
		} else {
			counted = append(counted, items[:length]...)
		}
		items = items[length:]
	}
	return counted
}
