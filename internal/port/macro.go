package port

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A macro's parameters may make its statement's text:
//
//	#define OP(name, x) asm(name " %0" : "+r"(x))
//
// The statement is then translated once for each text that the uses in this file give it. The C compiler picks among
// those by comparing strings, and stops at a use that none fits. So a use that is missed here cannot go wrong unseen.

// maxUseSteps bounds the tokens that are looked at to find the uses of one macro.
const maxUseSteps = 200_000

// A use gives a macro its arguments, directly or through other macros.
type use struct {
	args   map[string][]token
	at     int  // the offset of the outermost macro
	isOpen bool // it stands for the uses that other files may make, so its arguments may be unknown
}

// parameters returns the parameters of a #define, or nil.
func (d *directive) parameters() (names []string) {
	if d == nil || headerOf(d.words) < 3 {
		return nil
	}
	for _, part := range split(d.words[3:headerOf(d.words)], ",") {
		names = append(names, spell(part))
	}
	return names
}

// uses returns the uses of a #define. The macros in outer are being expanded, so C does not expand them again.
func (s *scanner) uses(d *directive, outer []*directive, steps *int) []use {
	if len(d.words) < 2 || d.words[0].text != "define" || slices.Contains(outer, d) {
		return nil
	}
	name, params := d.words[1], d.parameters()
	end := math.MaxInt
	if at, _ := slices.BinarySearch(s.undefined[name.text], name.start); at < len(s.undefined[name.text]) {
		end = s.undefined[name.text][at]
	}
	found := []use{{at: math.MaxInt, isOpen: true}}
	for _, at := range s.mentions(name.text) {
		site, args := s.tokens[at], s.argumentsAt(at, steps)
		if isBeingDefined(site) || params != nil && len(args) < len(params) {
			continue
		}
		around := []use{{at: site.start}}
		if site.directive != nil {
			around = s.uses(site.directive, append(slices.Clip(outer), d), steps)
		}
		for _, u := range around {
			bound := map[string][]token{}
			for i, param := range params {
				bound[param] = u.substitute(args[i])
				countSteps(steps, 1+len(bound[param]))
			}
			found = append(found, use{bound, u.at, u.isOpen})
		}
		countSteps(steps, len(around)+len(outer))
	}
	return slices.DeleteFunc(found, func(u use) bool { return u.at < name.start || u.at > end })
}

func countSteps(steps *int, count int) {
	*steps += count
	if *steps > maxUseSteps {
		refuse("its macro is used in too many ways")
	}
}

// mentions returns the indices of a word's tokens.
func (s *scanner) mentions(word string) []int {
	if s.index == nil {
		s.index = map[string][]int{}
		for i, t := range s.tokens {
			s.index[t.text] = append(s.index[t.text], i)
		}
	}
	return s.index[word]
}

// argumentsAt returns what is in parentheses after a token, or nil.
func (s *scanner) argumentsAt(name int, steps *int) [][]token {
	rest, depth := s.tokens[name+1:], 0
	for i, t := range rest {
		countSteps(steps, 1)
		if rest[0].text != "(" {
			break
		}
		depth += nesting(t.text)
		if depth == 0 {
			return split(rest[1:i], ",")
		}
	}
	return nil
}

// substitute puts the arguments in place of their parameters, as strings after a #.
func (u use) substitute(tokens []token) (made []token) {
	for i, t := range tokens {
		switch arg, isParameter := u.args[t.text]; {
		case !isParameter:
			made = append(made, t)
		case i > 0 && tokens[i-1].text == "#" && (i == 1 || tokens[i-2].text != "#"):
			made[len(made)-1].text = strconv.Quote(spell(arg))
		default:
			made = append(made, arg...)
		}
	}
	return made
}

// A variant is a statement with strings in place of its macro's parameters, and of the file's other macros.
type variant struct {
	body []token
	test string // C that holds where the parameters are those strings, or "" if it always does
}

// variants returns the texts that a statement may have, with this file's macros expanded.
func (s *scanner) variants(st statement) (all []variant) {
	for _, v := range s.underEachUse(st) {
		for _, x := range s.expand(v.body) {
			tests := slices.DeleteFunc(append([]string{v.test}, x.tests...), func(test string) bool { return test == "" })
			all = append(all, variant{x.tokens, strings.Join(tests, " && ")})
		}
	}
	return all
}

func (s *scanner) underEachUse(st statement) (all []variant) {
	params := st.macro.parameters()
	at := slices.IndexFunc(outermost(st.body), func(text string) bool { return slices.Contains(params, text) })
	if at < 0 {
		return []variant{{body: st.body}}
	}
	steps, seen := 0, map[string]bool{}
	for _, u := range s.uses(st.macro, nil, &steps) {
		countSteps(&steps, len(st.body))
		v, unknown := s.variant(st.body, params, u)
		switch {
		case unknown != "" && !u.isOpen:
			refuse("its text is made by the preprocessor, from `%s`", unknown)
		case unknown == "" && !seen[v.test]:
			all = append(all, v)
			seen[v.test] = true
		}
	}
	if all == nil {
		refuse("its text is made from the parameter `%s`, and no use in this file gives one", outermost(st.body)[at])
	}
	return all
}

// variant returns the statement under one use, or else the argument that is no string.
func (s *scanner) variant(body []token, params []string, u use) (v variant, unknown string) {
	const inputs, labels = 2, 4
	var tests []string
	depth, section := 0, 0
	for i := 0; i < len(body); i++ {
		t, piece := body[i], body[i:i+1]
		depth += nesting(t.text)
		if depth == 0 && t.text == ":" {
			section++
		} else if t.text == "#" && i+1 < len(body) {
			piece = body[i : i+2]
		}
		if depth > 0 || section >= labels || !slices.Contains(params, piece[len(piece)-1].text) {
			v.body = append(v.body, t)
			continue
		}
		i += len(piece) - 1
		value := u.substitute(piece)
		expanded := s.expand(value)
		if len(expanded) == 1 {
			value = expanded[0].tokens
		}
		is := func(text string) string { return fmt.Sprintf("X86_IS(%s, %s)", spell(piece), text) }
		switch {
		case areStrings(expanded[0].tokens):
			tests = append(tests, is(cmp.Or(spell(value), `""`)))
		case section == inputs && i+1 < len(body) && body[i+1].text[0] == '"' && u.args != nil:
			// Another header's macro before a constraint: as a rule it allows an immediate, which the test confirms.
			value = []token{{text: `"i"`}}
			tests = append(tests, "("+strings.Join([]string{is(`""`), is(`"i"`), is(`"e"`), is(`"Z"`)}, " || ")+")")
		default:
			return v, spell(value)
		}
		v.body = append(v.body, value...)
	}
	v.test = cmp.Or(strings.Join(tests, " && "), "1")
	return v, ""
}

// choose returns C that runs the translation of whichever variant a use has.
func choose(all []variant, translate func(body []token) []string) []string {
	check, branches := []string{"__extension__ _Static_assert(0"}, []string(nil)
	for i, v := range all {
		check = append(check, "    || ("+v.test+")")
		lines := translate(v.body)
		lines[0] = "if (" + v.test + ") " + lines[0]
		lines[len(lines)-1] += ";"
		if i > 0 {
			lines[0] = "else " + lines[0]
		}
		branches = append(branches, lines...)
	}
	check[len(check)-1] += `, "this use gives assembly that was not translated");`
	return slices.Concat([]string{"do {"}, indent(check), indent(branches), []string{"} while (0)"})
}
