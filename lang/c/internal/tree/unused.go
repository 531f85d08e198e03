package tree

import (
	"slices"
	"strings"

	"transcheck/lang/c/internal/cpp"
)

// System headers declare thousands of functions, of which a file names a few. The others are dropped before the
// parser sees them, which saves most of its time and keeps it from the intrinsics that it cannot read.

// An externalDeclaration is a declaration or a function's definition at file scope.
type externalDeclaration struct {
	tokens   []cpp.Token
	function string // its name, if it is one function of a system header and nothing names that yet
}

// dropUnused returns the tokens without the system's functions that nothing names, and the names of those.
func dropUnused(tokens []cpp.Token) (kept []cpp.Token, dropped map[string]bool) {
	dropped = map[string]bool{}
	if !slices.ContainsFunc(tokens, func(t cpp.Token) bool { return t.At.File.System }) {
		return tokens, dropped
	}
	var all, todo []*externalDeclaration
	unnamed := map[string][]*externalDeclaration{}
	for rest := tokens; len(rest) > 0; {
		d := &externalDeclaration{tokens: rest[:declarationSize(rest)]}
		rest = rest[len(d.tokens):]
		d.function = systemFunction(d.tokens)
		all = append(all, d)
		if d.function == "" {
			todo = append(todo, d)
		} else {
			unnamed[d.function] = append(unnamed[d.function], d)
		}
	}
	for i := 0; i < len(todo); i++ {
		for _, t := range todo[i].tokens {
			if t.Kind == cpp.Name && unnamed[t.Text] != nil {
				todo = append(todo, unnamed[t.Text]...)
				delete(unnamed, t.Text)
			}
		}
	}
	kept = tokens[:0]
	for _, d := range all {
		if unnamed[d.function] == nil {
			kept = append(kept, d.tokens...)
		} else {
			dropped[d.function] = true
		}
	}
	return kept, dropped
}

// declarationSize returns how many tokens the first external declaration has. A pragma before it counts as one.
func declarationSize(tokens []cpp.Token) int {
	if tokens[0].Kind == cpp.Pragma {
		return 1
	}
	depth := 0
	afterParameters := false // the last brackets at file scope are parentheses, and not those of an attribute
	isBody := false
	for i := range tokens {
		text := tokens[i].Meaning()
		switch {
		case depth > 0:
		case text == ";":
			return i + 1
		case text == "(":
			afterParameters = i > 0 && !takesOperand(tokens[i-1].Text)
		case text == "{":
			isBody = afterParameters && tokens[i-1].Text == ")"
		}
		depth += nesting(text)
		if depth == 0 && isBody {
			return i + 1
		}
	}
	return len(tokens)
}

// takesOperand reports whether a keyword is followed by parentheses that are not a list of parameters.
func takesOperand(word string) bool {
	switch strings.Trim(word, "_") {
	case "attribute", "asm", "typeof", "Alignas", "Atomic", "declspec", "Static_assert":
		return true
	}
	return false
}

// systemFunction returns the name of the function that a system header's declaration is about, or "" if it may
// declare anything else or have an effect without being named.
func systemFunction(tokens []cpp.Token) (name string) {
	if !tokens[0].At.File.System || !tokens[len(tokens)-1].At.File.System {
		return ""
	}
	depth := 0
	inBody := false
	isInline := false
	for i, t := range tokens {
		switch {
		case t.Kind == cpp.Pragma && !inBody || strings.HasSuffix(strings.Trim(t.Text, "_"), "structor"):
			return ""
		case depth > 0:
		case t.Text == "typedef" || t.Text == "," || t.Text == "=" || t.Text == "[":
			return ""
		case t.Text == "{":
			if name == "" || !isInline {
				return ""
			}
			inBody = true
		case t.Text == "static" || strings.Trim(t.Text, "_") == "inline":
			isInline = true
		case t.Text == "(" && i > 0 && !takesOperand(tokens[i-1].Text):
			if name != "" || tokens[i-1].Kind != cpp.Name || i+1 == len(tokens) || tokens[i+1].Text == "*" {
				return ""
			}
			name = tokens[i-1].Text
		}
		depth += nesting(t.Text)
	}
	return name
}
