package port

import (
	"slices"
	"strings"

	"transcheck/internal/csyntax"
)

// This file finds the asm statements of a C file. On the way it follows the #ifs, to know which statements are for
// another machine, and collects the macros that a template may use.

// A statement is an `asm (…)` in a C file, without its semicolon.
type statement struct {
	start, end int
	line       int
	qualifiers []string
	body       []token // between the parentheses; nil if they do not close
	macro      *directive
	foreign    bool // it is compiled only for another machine
	topLevel   bool
	register   string // the register, if this is no statement but part of a variable's declaration
}

// A scanner finds the statements of a file, and the macros that their templates may use.
type scanner struct {
	statements []statement
	macros     map[string][]meaning // each definition of each macro without parameters
	aliases    map[string][]token   // the qualifiers of each macro that stands for asm
	undefined  map[string][]int     // the offsets of each name's #undefs
	tokens     []token
	index      map[string][]int // of tokens, made when first needed
	branches   []branch         // the open #ifs
	depth      int              // of braces
}

// A branch is the current arm of an #if.
type branch struct {
	arm
	test       []token // the words of the #if
	foreign    bool
	afterOurs  bool // an earlier arm was taken on every x86-64
	braceDepth int
}

// An arm is one of the parts of an #if. Each is named by the offset of its directive.
type arm struct{ condition, part int }

var asmWords = []string{"asm", "__asm", "__asm__"}

func scan(tokens []token) *scanner {
	s := &scanner{
		tokens: tokens, macros: map[string][]meaning{}, aliases: map[string][]token{}, undefined: map[string][]int{},
	}
	for i, t := range tokens {
		switch {
		case t.text == "#" && t.directive != nil && (i == 0 || tokens[i-1].directive != t.directive):
			s.enter(t.directive.words)
		case t.directive != nil && t.directive.words[0].text != "define":
		case t.text == "{" && t.directive == nil:
			s.depth++
		case t.text == "}" && t.directive == nil:
			s.depth--
		case (slices.Contains(asmWords, t.text) || s.aliases[t.text] != nil) && !isBeingDefined(t):
			s.read(tokens[i:], followsDeclarator(tokens[:i], t))
		}
	}
	return s
}

// isForeign reports whether the present place is compiled only for another machine.
func (s *scanner) isForeign() bool {
	return slices.ContainsFunc(s.branches, func(b branch) bool { return b.foreign })
}

func isBeingDefined(t token) bool {
	return t.directive != nil && len(t.directive.words) > 1 && t.directive.words[1].start == t.start
}

// followsDeclarator reports whether an asm word may name a variable's register or symbol.
func followsDeclarator(before []token, t token) bool {
	last := len(before) - 1
	if last < 0 || before[last].directive != t.directive {
		return false
	}
	if t.directive != nil && before[last].start <= t.directive.words[headerOf(t.directive.words)].start {
		return false
	}
	if before[last].text == ")" { // of a condition, or of a declarator's parameters
		open := last
		for depth := 1; depth > 0 && open > 0; {
			open--
			depth += map[string]int{")": 1, "(": -1}[before[open].text]
		}
		return open > 0 && !slices.Contains([]string{"if", "while", "for", "switch"}, before[open-1].text)
	}
	text := before[last].text
	return text == "]" || csyntax.IsWordByte(text[0]) && !slices.Contains([]string{"else", "do", "__extension__"}, text)
}

// headerOf returns the index of the last word before the body of a #define.
func headerOf(words []token) int {
	if len(words) > 2 && words[2].text == "(" && words[2].start == words[1].end {
		return max(2, slices.IndexFunc(words, func(t token) bool { return t.text == ")" }))
	}
	return min(1, len(words)-1)
}

func (s *scanner) read(tokens []token, afterName bool) {
	first := tokens[0]
	st := statement{start: first.start, line: first.line, macro: first.directive}
	st.topLevel = s.depth <= 0 && first.directive == nil
	st.foreign = s.isForeign()
	open := 1
	for ; open < len(tokens) && csyntax.IsWordByte(tokens[open].text[0]) && open < 4; open++ {
		st.qualifiers = append(st.qualifiers, strings.Trim(tokens[open].text, "_"))
	}
	if open == len(tokens) || tokens[open].text != "(" || tokens[open].directive != first.directive {
		return
	}
	for _, t := range s.aliases[first.text] {
		st.qualifiers = append(st.qualifiers, strings.Trim(t.text, "_"))
	}
	for at, depth := open, 0; at < len(tokens) && tokens[at].directive == first.directive; at++ {
		depth += nesting(tokens[at].text)
		if depth == 0 {
			st.body, st.end = tokens[open+1:at], tokens[at].end
			break
		}
		if at > open && slices.Contains(asmWords, tokens[at].text) {
			break
		}
	}
	// After a name, one bare string is a variable's register or symbol. With more, the name was a macro's.
	if afterName && st.qualifiers == nil && len(split(st.body, ":")) == 1 {
		reg, isRegister := registerNamed(strings.Trim(spell(st.body), `"%`))
		st.register = reg.name
		if !isRegister {
			return
		}
	}
	s.statements = append(s.statements, st)
}

// enter follows a directive, given its words.
func (s *scanner) enter(words []token) {
	if len(words) == 0 {
		return
	}
	last := len(s.branches) - 1
	switch name := words[0].text; {
	case name == "define" && len(words) > 1 && headerOf(words) == 1:
		if !s.isForeign() {
			m := meaning{body: words[2:]}
			for _, b := range s.branches {
				m.arms = append(m.arms, b.arm)
				m.isDefault = m.isDefault || slices.ContainsFunc(b.test, func(t token) bool { return t.text == words[1].text })
			}
			s.macros[words[1].text] = append(s.macros[words[1].text], m)
		}
		if body := words[2:]; len(body) > 0 && slices.Contains(asmWords, body[0].text) && !strings.Contains(spell(body), "(") {
			s.aliases[words[1].text] = body[1:]
		}
	case name == "undef" && len(words) > 1:
		s.undefined[words[1].text] = append(s.undefined[words[1].text], words[1].start)
	case name == "if" || name == "ifdef" || name == "ifndef":
		holds := onAMD64(words)
		s.branches = append(s.branches, branch{
			arm: arm{words[0].start, words[0].start}, test: words,
			foreign: holds == never, afterOurs: holds == always, braceDepth: s.depth,
		})
	case last < 0:
	case name == "endif":
		s.branches = s.branches[:last]
	case strings.HasPrefix(name, "el"):
		b, holds := &s.branches[last], onAMD64(words)
		b.part = words[0].start
		b.foreign = b.afterOurs || holds == never
		b.afterOurs = b.afterOurs || holds == always
		s.depth = b.braceDepth
	}
}
