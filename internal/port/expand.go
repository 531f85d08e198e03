package port

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A statement's text may use macros of its own file, and an #if may give one several definitions:
//
//	#if WORD_BITS == 64
//	#define ADD "addq"
//	#else
//	#define ADD "addl"
//	#endif
//
// The statement is then expanded once for each choice of definitions that can stand together, and the C compiler picks
// among the translations by comparing strings (macro.go).

// The limits on one statement: the macros that it may expand, and the texts that they may give it.
const (
	maxExpansions = 10_000
	maxTexts      = 64
)

// A meaning is one definition of a macro without parameters.
type meaning struct {
	body      []token
	arms      []arm // that it stands in
	isDefault bool  // it stands under an #if that names the macro, so the compiler may be given another
}

// An expansion is some tokens under one choice of meanings.
type expansion struct {
	tokens []token
	tests  []string // C that holds where the macros have those meanings
}

// An expander is an expansion under way.
type expander struct {
	expansion
	todo   []token // in reverse
	depth  int     // of brackets
	chosen []choice
}

type choice struct {
	name string
	meaning
}

// expand replaces the macros of this file that stand outside brackets.
func (s *scanner) expand(tokens []token) (all []expansion) {
	first := &expander{}
	first.push(tokens)
	count := 0
	for pending := []*expander{first}; len(pending) > 0; pending = pending[1:] {
		x := pending[0]
		for len(x.todo) > 0 {
			t := x.todo[len(x.todo)-1]
			x.todo = x.todo[:len(x.todo)-1]
			x.depth += nesting(t.text)
			meanings := x.possible(t.text, s.macros[t.text])
			if x.depth > 0 || len(meanings) == 0 {
				x.tokens = append(x.tokens, t)
				continue
			}
			count++
			if count > maxExpansions || len(all)+len(pending)+len(meanings) > maxTexts {
				refuse("the macro %s has too many meanings in this file", t.text)
			}
			for _, other := range meanings[1:] {
				fork := x.clone()
				fork.choose(s, t.text, other)
				pending = append(pending, fork)
			}
			x.choose(s, t.text, meanings[0])
		}
		all = append(all, x.expansion)
	}
	return all
}

func (x *expander) push(tokens []token) {
	for _, t := range slices.Backward(tokens) {
		x.todo = append(x.todo, t)
	}
}

func (x *expander) clone() *expander {
	return &expander{
		expansion: expansion{slices.Clone(x.tokens), slices.Clone(x.tests)},
		todo:      slices.Clone(x.todo), depth: x.depth, chosen: slices.Clone(x.chosen),
	}
}

// possible returns the meanings of a macro that can stand with those chosen so far.
func (x *expander) possible(name string, meanings []meaning) []meaning {
	if at := slices.IndexFunc(x.chosen, func(c choice) bool { return c.name == name }); at >= 0 {
		return []meaning{x.chosen[at].meaning}
	}
	if only := soleMeaning(meanings); only != nil {
		return []meaning{*only}
	}
	return slices.DeleteFunc(slices.Clone(meanings), func(m meaning) bool {
		return slices.ContainsFunc(x.chosen, func(c choice) bool { return m.excludes(c.meaning) })
	})
}

// excludes reports whether two meanings stand in different arms of one #if.
func (m meaning) excludes(other meaning) bool {
	return slices.ContainsFunc(m.arms, func(a arm) bool {
		return slices.ContainsFunc(other.arms, func(b arm) bool { return a.condition == b.condition && a.part != b.part })
	})
}

// soleMeaning returns the one meaning that a macro has wherever it is defined, or nil. Of a macro that is either a lock
// prefix or nothing it takes the prefix, which is always safe.
func soleMeaning(meanings []meaning) *meaning {
	if slices.ContainsFunc(meanings, func(m meaning) bool { return strings.Trim(spell(m.body), `"; \nt`) == "lock" }) {
		meanings = slices.DeleteFunc(slices.Clone(meanings), func(m meaning) bool { return strings.Trim(spell(m.body), `" `) == "" })
	}
	if len(meanings) == 0 || slices.ContainsFunc(meanings, func(m meaning) bool { return spell(m.body) != spell(meanings[0].body) }) {
		return nil
	}
	return &meanings[0]
}

// choose goes on with one meaning of a macro. If there may be others, the compiler must be able to tell which it has.
func (x *expander) choose(s *scanner, name string, m meaning) {
	x.push(m.body)
	isOpen := len(s.macros[name]) == 1 && m.isDefault && areStrings(m.body)
	if soleMeaning(s.macros[name]) != nil && !isOpen || slices.ContainsFunc(x.chosen, func(c choice) bool { return c.name == name }) {
		return
	}
	if !areStrings(m.body) {
		refuse("the macro %s has several meanings in this file, and `%s` is not made of strings", name, spell(m.body))
	}
	x.chosen = append(x.chosen, choice{name, m})
	x.tests = append(x.tests, fmt.Sprintf("X86_IS(%s, %s)", name, cmp.Or(spell(m.body), `""`)))
}

func areStrings(tokens []token) bool {
	return !slices.ContainsFunc(tokens, func(t token) bool { return t.text[0] != '"' })
}
