package lower

import (
	"maps"
	"strconv"
	"strings"

	"transcheck/ir/text"
	"transcheck/lang/c/internal/tree"
)

// A namer gives out names that a program may use, each once.
type namer struct {
	used     map[string]int // the last number that was added to each
	excluded func(string) bool
}

// newNamer returns a namer that avoids the names of which excluded holds. That may be nil.
func newNamer(excluded func(string) bool) *namer {
	return &namer{used: map[string]int{}, excluded: excluded}
}

func (n *namer) clone() *namer { return &namer{used: maps.Clone(n.used), excluded: n.excluded} }

func (n *namer) isFree(name string) bool {
	return n.used[name] == 0 && !text.IsReserved(name) && (n.excluded == nil || !n.excluded(name))
}

// name returns want, or if that is taken want with a number.
func (n *namer) name(want string) string {
	want = strings.Map(func(r rune) rune {
		if !isNameCharacter(r) {
			return '_'
		}
		return r
	}, want)
	name := want
	for !n.isFree(name) {
		n.used[want] = max(n.used[want], 1) + 1
		name = want + "_" + strconv.Itoa(n.used[want])
	}
	n.used[name] = 1
	return name
}

func isNameCharacter(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// mostShown is the length in bytes of the longest text that a message shows in place of a name.
const mostShown = 48

// shown returns the text of e for a message, on one line.
func (r *reader) shown(e *tree.Expr) string {
	span := e.Span
	span.End = min(span.End, span.Start+4*mostShown)
	return shortened(strings.Join(strings.Fields(r.unit.File.TextOf(span)), " "))
}

func shortened(text string) string {
	if len(text) <= mostShown {
		return text
	}
	return strings.ToValidUTF8(text[:mostShown], "") + "…"
}

// nameFor makes a name of the first words of some text: sizeof_struct_tm.
func nameFor(text string) string {
	const most = 6
	words := strings.FieldsFunc(text, func(r rune) bool { return !isNameCharacter(r) })
	name := strings.Join(words[:min(len(words), most)], "_")
	if name == "" || '0' <= name[0] && name[0] <= '9' {
		return "constant_" + name
	}
	return name
}
