package cpp

import (
	"slices"
	"strings"

	"transcheck/ir"
)

// Macros are expanded as "The C Preprocessor Internals" of GCC describes. A stack holds the expansions that are being
// read. A macro is active while its expansion is on the stack, and a name that is read while its macro is active is
// never expanded, then or later.

// A context is the unread rest of an expansion or, without a macro, of tokens that are expanded on their own.
type context struct {
	tokens []Token
	macro  *Macro
}

// An argument is what a call gives for a parameter.
type argument struct {
	tokens     []Token
	expanded   []Token
	isExpanded bool
	absent     bool // the call has not even a comma for `...`
}

// pending returns the context from which the next token comes, or nil if it comes from a file.
func (p *preprocessor) pending() *context {
	for len(p.contexts) > 0 {
		top := &p.contexts[len(p.contexts)-1]
		if len(top.tokens) > 0 || top.macro == nil {
			return top
		}
		top.macro.active = false
		p.contexts = p.contexts[:len(p.contexts)-1]
	}
	return nil
}

// next returns the next token as it is, with the macro that it may call.
func (p *preprocessor) next() (t Token, m *Macro) {
	switch c := p.pending(); {
	case c == nil:
		t = p.fromFile()
	case len(c.tokens) > 0:
		t = c.tokens[0]
		c.tokens = c.tokens[1:]
	}
	if len(t.Text) >= bytesPerToken {
		p.spend(len(t.Text)/bytesPerToken, t.At)
	}
	if t.Kind != Name || t.noExpand {
		return t, nil
	}
	m = p.lookUp(t)
	if m != nil && m.active {
		t.noExpand = true
		return t, nil
	}
	return t, m
}

func (p *preprocessor) parenthesisIsNext() bool {
	if c := p.pending(); c != nil {
		return len(c.tokens) > 0 && c.tokens[0].Text == "("
	}
	return p.input().ahead.Text == "("
}

// expanded returns the next token that is no macro call.
func (p *preprocessor) expanded() Token {
	spaced := false
	for {
		t, m := p.next()
		t.spaced = t.spaced || spaced
		switch {
		case m == nil && t.Kind == Name && t.Text[0] == '_' && p.isBuiltIn(t):
			return p.builtInValue(t)
		case m == nil && t.Text == "__builtin_LINE" && p.parenthesisIsNext(): // a function that is __LINE__ in all but name
			_, call := p.operand(t)
			t.Text = "__LINE__"
			t = p.builtInValue(t)
			t.At = call
			return t
		case m == nil || m.takesArgs && !p.parenthesisIsNext():
			return t
		}
		p.enter(t, m)
		spaced = t.spaced
	}
}

// enter reads a call of a macro, and starts to read its expansion.
func (p *preprocessor) enter(name Token, m *Macro) {
	call := call{macro: m, at: name.At}
	if m.takesArgs {
		call.args, call.at = p.arguments(name, m)
	}
	tokens := p.substitute(&call, m.Body)
	tokens = slices.DeleteFunc(tokens, func(t Token) bool { return t.Kind == end })
	for i := range tokens {
		tokens[i].At = call.at
		if !m.takesArgs {
			tokens[i].Macro = m
		}
	}
	if len(tokens) > 0 {
		tokens[0].spaced = false
	}
	p.spendOnMacros(1, name.At)
	m.active = true
	p.contexts = append(p.contexts, context{tokens, m})
}

// within runs read on some tokens, as if nothing followed them.
func (p *preprocessor) within(tokens []Token, read func()) {
	p.argumentDepth++
	if p.argumentDepth > ir.MaxNesting && len(tokens) > 0 {
		panic(tokens[0].At.Errorf("macro calls are nested more than %d deep", ir.MaxNesting))
	}
	p.contexts = append(p.contexts, context{tokens: tokens})
	read()
	p.contexts = p.contexts[:len(p.contexts)-1]
	p.argumentDepth--
}

func (p *preprocessor) expandAll(tokens []Token) (expanded []Token) {
	p.within(tokens, func() {
		made := make([]Token, 0, usualTokens)
		for t := p.expanded(); t.Kind != end; t = p.expanded() {
			made = append(made, t)
		}
		expanded = tokens
		if !slices.Equal(made, tokens) {
			expanded = copyOf(made)
		}
	})
	return expanded
}

// arguments reads from the `(` of a call to its `)`, and returns the place of the whole call.
func (p *preprocessor) arguments(name Token, m *Macro) ([]argument, Place) {
	p.next()
	args := make([]argument, 0, len(m.Params)+1)
	tokens := make([]Token, 0, usualTokens) // of the argument under way
	for depth := 0; ; {
		t, _ := p.next()
		p.spendOnMacros(1, name.At)
		switch {
		case t.Kind == end:
			panic(name.At.Errorf("this call of the macro %s lacks its `)`", name.Text))
		case t.Text == "(":
			depth++
		case t.Text == ")" && depth > 0:
			depth--
		case t.Text == ")":
			return m.fit(name, append(args, argument{tokens: copyOf(tokens)})), name.At.through(t.At)
		case t.Text == "," && depth == 0 && (!m.variadic || len(args)+1 < len(m.Params)):
			args = append(args, argument{tokens: copyOf(tokens)})
			tokens = tokens[:0]
			continue
		}
		tokens = append(tokens, t)
	}
}

// fit returns one argument for each parameter.
func (m *Macro) fit(name Token, args []argument) []argument {
	if len(args) == 1 && len(args[0].tokens) == 0 && (len(m.Params) == 0 || m.variadic && len(m.Params) == 1) {
		args = nil
	}
	if m.variadic && len(args) == len(m.Params)-1 {
		args = append(args, argument{absent: true})
	}
	if len(args) != len(m.Params) {
		panic(name.At.Errorf("the macro %s is given the wrong number of arguments: %d, not %d", name.Text, len(args), len(m.Params)))
	}
	return args
}

// A call is a use of a macro.
type call struct {
	macro *Macro
	args  []argument
	at    Place
}

// argument returns what is given for a token of the body, or nil if that is no parameter.
func (c *call) argument(t Token) *argument {
	if i := slices.Index(c.macro.Params, t.Text); i >= 0 {
		return &c.args[i]
	}
	return nil
}

// variableArgument returns what is given for `...`, or nil if the macro has none.
func (c *call) variableArgument() *argument {
	if !c.macro.variadic {
		return nil
	}
	return &c.args[len(c.args)-1]
}

// substitute returns a body with its arguments in place and # and ## applied. An operand that is empty leaves a token
// of the kind end: the standard's placemarker.
func (p *preprocessor) substitute(c *call, body []Token) []Token {
	room := len(body)
	for _, arg := range c.args {
		room += len(arg.tokens)
	}
	out := make([]Token, 0, room)
	for len(body) > 0 {
		pasted := c.macro.pastes && body[0].Meaning() == "##" && len(out) > 0 && len(body) > 1
		if pasted {
			body = body[1:]
		}
		first := body[0]
		start := len(out)
		out, body = p.appendOperand(out, c, body, pasted)
		if len(out) == start {
			out = append(out, Token{})
		}
		p.spendOnMacros(len(out)-start, c.at)
		switch arg := c.argument(first); {
		case !pasted:
			out[start].spaced = first.spaced || start > 0 && out[start-1].Kind == end && out[start-1].spaced
		case arg == nil || arg != c.variableArgument() || out[start-1].Text != ",":
			out[start-1] = paste(out[start-1], out[start], c.at)
			p.spendOnMacros(len(out[start-1].Text), c.at)
			out = slices.Delete(out, start, start+1)
		case arg.absent: // GNU C drops the comma of `, ## __VA_ARGS__`
			out[start-1] = Token{}
		}
	}
	return out
}

// appendOperand appends what the start of a body stands for, and returns the rest of the body.
func (p *preprocessor) appendOperand(out []Token, c *call, body []Token, pasted bool) (_, rest []Token) {
	t, rest := body[0], body[1:]
	arg := c.argument(t)
	switch {
	case c.macro.takesArgs && t.Meaning() == "#":
		if len(rest) == 0 || c.argument(rest[0]) == nil && rest[0].Text != "__VA_OPT__" {
			panic(t.At.Errorf("# must be followed by a parameter of the macro"))
		}
		operand, rest := p.appendOperand(nil, c, rest, true)
		quoted := stringize(operand)
		p.spendOnMacros(len(quoted.Text), c.at)
		return append(out, quoted), rest
	case t.Text == "__VA_OPT__" && c.macro.variadic:
		inside, rest := parenthesised(t, rest)
		if len(p.expandArgument(c.variableArgument())) > 0 {
			out = append(out, p.substitute(c, inside)...)
		}
		return out, rest
	case arg == nil:
		return append(out, t), rest
	case pasted || len(rest) > 0 && rest[0].Meaning() == "##":
		return append(out, arg.tokens...), rest
	}
	return append(out, p.expandArgument(arg)...), rest
}

func (p *preprocessor) expandArgument(arg *argument) []Token {
	if !arg.isExpanded {
		arg.expanded = p.expandAll(arg.tokens)
		arg.isExpanded = true
	}
	return arg.expanded
}

// parenthesised splits the tokens after a __VA_OPT__ at the end of its operand.
func parenthesised(operator Token, tokens []Token) (inside, rest []Token) {
	depth := 0
	for i, t := range tokens {
		switch t.Text {
		case "(":
			depth++
		case ")":
			depth--
		case operator.Text:
			panic(t.At.Errorf("%s cannot be nested", t.Text))
		}
		if depth <= 0 && i == 0 {
			break
		}
		if depth == 0 {
			return tokens[1:i], tokens[i+1:]
		}
	}
	panic(operator.At.Errorf("%s needs an operand in parentheses", operator.Text))
}

func paste(left, right Token, at Place) Token {
	switch {
	case right.Kind == end:
		return left
	case left.Kind == end:
		right.spaced = left.spaced
		return right
	}
	text := left.Text + right.Text
	kind, size := tokenAt(text)
	if size != len(text) {
		panic(at.Errorf("pasting `%s` and `%s` does not give one token", left.Text, right.Text))
	}
	return Token{Text: text, Kind: kind, spaced: left.spaced}
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(text string) string { return `"` + escaper.Replace(text) + `"` }

func stringize(tokens []Token) Token {
	tokens = slices.DeleteFunc(tokens, func(t Token) bool { return t.Kind == end })
	for i, t := range tokens {
		if t.Kind == String || t.Kind == Character {
			tokens[i].Text = escaper.Replace(t.Text)
		}
	}
	return Token{Text: `"` + spell(tokens) + `"`, Kind: String}
}
