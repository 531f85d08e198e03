package port

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"transcheck/internal/csyntax"
)

// C is read as it is written, without preprocessing, since the file is to be written back.

type token struct {
	text       string
	start, end int
	line       int
	directive  *directive // that the token is part of, or nil
}

// A directive is a preprocessor line, with those that continue it.
type directive struct {
	words []token // after the #
}

// tokenize returns the tokens of C without its comments. A directive is given as its # and its words.
func tokenize(src []byte) (tokens []token) {
	line, counted := 1, 0
	add := func(start, end int, within *directive) {
		line += bytes.Count(src[counted:start], []byte{'\n'})
		counted = start
		tokens = append(tokens, token{string(src[start:end]), start, end, line, within})
	}
	for _, t := range csyntax.Scan(src) {
		if t.Kind == csyntax.Directive {
			d := &directive{}
			add(t.Start, t.Start+1, d)
			for _, word := range csyntax.ScanDirective(src, t) {
				add(word.Start, word.End, d)
				d.words = append(d.words, tokens[len(tokens)-1])
			}
		} else if t.Kind != csyntax.Comment {
			add(t.Start, t.End, nil)
		}
	}
	return tokens
}

// A statement is an `asm (…)` in a C file, without its semicolon.
type statement struct {
	start, end int
	line       int
	qualifiers []string
	body       []token // between the parentheses; nil if they do not close
	macro      *directive
	foreign    bool // it is compiled only for another machine
	topLevel   bool
	pinned     string // the register, if this is no statement but part of a variable's declaration
}

// A scanner finds the statements of a file, and the macros that their templates may use.
type scanner struct {
	statements []statement
	macros     map[string][][]token // each definition of each macro without parameters
	aliases    map[string][]token   // the qualifiers of each macro that stands for asm
	undefined  map[string][]int     // the offsets of each name's #undefs
	tokens     []token
	index      map[string][]int // of tokens, made when first needed
	branches   []branch         // the open #ifs
	depth      int              // of braces
}

// A branch is the current arm of an #if.
type branch struct {
	foreign    bool
	afterOurs  bool // an earlier arm was taken on every x86-64
	braceDepth int
}

var asmWords = []string{"asm", "__asm", "__asm__"}

func scan(tokens []token) *scanner {
	s := &scanner{
		tokens: tokens, macros: map[string][][]token{}, aliases: map[string][]token{}, undefined: map[string][]int{},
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
	st.foreign = slices.ContainsFunc(s.branches, func(b branch) bool { return b.foreign })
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
		if depth += nesting(tokens[at].text); depth == 0 {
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
		if st.pinned = reg.name; !isRegister {
			return
		}
	}
	s.statements = append(s.statements, st)
}

func nesting(text string) int {
	switch text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func (s *scanner) enter(words []token) {
	if len(words) == 0 {
		return
	}
	last := len(s.branches) - 1
	switch name := words[0].text; {
	case name == "define" && len(words) > 1 && headerOf(words) == 1:
		if !slices.ContainsFunc(s.branches, func(b branch) bool { return b.foreign }) {
			s.macros[words[1].text] = append(s.macros[words[1].text], words[2:])
		}
		if body := words[2:]; len(body) > 0 && slices.Contains(asmWords, body[0].text) && !strings.Contains(spell(body), "(") {
			s.aliases[words[1].text] = body[1:]
		}
	case name == "undef" && len(words) > 1:
		s.undefined[words[1].text] = append(s.undefined[words[1].text], words[1].start)
	case name == "if" || name == "ifdef" || name == "ifndef":
		holds := onAMD64(words)
		s.branches = append(s.branches, branch{foreign: holds == never, afterOurs: holds == always, braceDepth: s.depth})
	case last < 0:
	case name == "endif":
		s.branches = s.branches[:last]
	case strings.HasPrefix(name, "el"):
		b, holds := &s.branches[last], onAMD64(words)
		b.foreign, b.afterOurs, s.depth = b.afterOurs || holds == never, b.afterOurs || holds == always, b.braceDepth
	}
}

// split divides tokens at each sign that is not in brackets.
func split(tokens []token, sign string) (parts [][]token) {
	start, depth := 0, 0
	for i, t := range tokens {
		if depth += nesting(t.text); depth == 0 && t.text == sign {
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	return append(parts, tokens[start:])
}

// spell returns tokens on one line, without their comments.
func spell(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 && t.start > tokens[i-1].end {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
	}
	return b.String()
}

// maxExpansions bounds the macros that one statement may expand.
const maxExpansions = 10_000

// expand replaces the macros of this file that stand outside brackets. Of a macro that is either a lock prefix or
// nothing it takes the prefix, which is always safe.
func (s *scanner) expand(tokens []token) (made []token) {
	todo, depth := slices.Clone(tokens), 0
	slices.Reverse(todo)
	for count := 0; len(todo) > 0; {
		t := todo[len(todo)-1]
		todo, depth = todo[:len(todo)-1], depth+nesting(t.text)
		bodies := slices.CompactFunc(slices.Clone(s.macros[t.text]), func(a, b []token) bool { return spell(a) == spell(b) })
		if depth > 0 || len(bodies) == 0 {
			made = append(made, t)
			continue
		}
		if slices.ContainsFunc(bodies, func(body []token) bool { return strings.Trim(spell(body), `"; \nt`) == "lock" }) {
			bodies = slices.DeleteFunc(bodies, func(body []token) bool { return strings.Trim(spell(body), `" `) == "" })
		}
		if count++; len(bodies) > 1 || count > maxExpansions {
			refuse("the macro %s has no one meaning in this file", t.text)
		}
		for _, part := range slices.Backward(bodies[0]) {
			todo = append(todo, part)
		}
	}
	return made
}

// text joins string literals.
func text(tokens []token) string {
	var b strings.Builder
	for _, t := range tokens {
		if len(t.text) < 2 || t.text[0] != '"' {
			refuse("its text is made by the preprocessor, from `%s`", t.text)
		}
		b.WriteString(unquote(strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(t.text)))
	}
	return b.String()
}

// unquote reads a string of C or of the assembler, which unlike Go's may have short octal escapes.
func unquote(quoted string) string {
	var b []byte
	for rest := strings.TrimSuffix(quoted[1:], `"`); rest != ""; {
		digits := len(rest) - 1 - len(strings.TrimLeft(rest[1:], "01234567"))
		switch {
		case rest[0] != '\\':
			b, rest = append(b, rest[0]), rest[1:]
		case digits > 0:
			value, _ := strconv.ParseUint(rest[1:1+min(digits, 3)], 8, 16)
			b, rest = append(b, byte(value)), rest[1+min(digits, 3):]
		default:
			value, _, tail, err := strconv.UnquoteChar(rest, '"')
			if err != nil || value > 0xff {
				refuse("the string %s has an escape that is not covered", quoted)
			}
			b, rest = append(b, byte(value)), tail
		}
	}
	return string(b)
}
