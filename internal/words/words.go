// Package words puts numbers into the English of messages.
package words

import (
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
