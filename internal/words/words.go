// Package words puts numbers and values into the words of messages.
package words

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Count returns a number with its noun, in the plural unless the number is 1: "1 step", "2 steps", "0 matches".
// It knows regular nouns only.
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Strings returns the text of each item.
func Strings[T fmt.Stringer](items []T) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return texts
}

// Lines names some lines of a file, each once and at most so many: "line 3", "lines 3, 5, …".
func Lines(lines []int32, most int) string {
	var names []string
	for _, line := range lines {
		name := strconv.Itoa(int(line))
		if slices.Contains(names, name) {
			continue
		}
		if len(names) == most {
			names = append(names, "…")
			break
		}
		names = append(names, name)
	}
	if len(names) == 1 {
		return "line " + names[0]
	}
	return "lines " + strings.Join(names, ", ")
}
