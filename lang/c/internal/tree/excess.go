package tree

import (
	"regexp"
	"strconv"
)

// gcc drops the values of an initializer that have no place in the object, and cc refuses them. So those that cc
// names are blanked out, and it reads the text again.

// maxRetries bounds those readings. cc names at most one list of each declaration.
const maxRetries = 32

// dropExcess blanks the values that cc's errors name, and reports whether there were any.
func (flat *flatText) dropExcess(err error) (dropped bool) {
	excess := regexp.MustCompile(`(?m)^` + flatName + `:(\d+):(\d+): too many items in initializer`)
	for _, parts := range excess.FindAllStringSubmatch(err.Error(), -1) {
		line, _ := strconv.Atoi(parts[1]) // the pattern has matched digits
		column, _ := strconv.Atoi(parts[2])
		first := flat.indexAt(lineStart(flat.text, line) + column - 1)
		end := flat.endOfValues(first)
		for at := flat.starts[first]; at < flat.starts[end]; at++ {
			flat.text[at] = ' '
			dropped = true
		}
	}
	return dropped
}

// endOfValues returns the first token from one on that closes its list or starts a designator.
func (flat *flatText) endOfValues(first int) int {
	depth := 0
	for i := first; i < len(flat.tokens); i++ {
		text := flat.tokens[i].Meaning()
		startsItem := i == first || depth == 0 && flat.tokens[i-1].Text == ","
		depth += nesting(text)
		if depth < 0 || startsItem && (text == "." || text == "[" || flat.tokens[min(i+1, len(flat.tokens)-1)].Text == ":") {
			return i
		}
	}
	return first
}
