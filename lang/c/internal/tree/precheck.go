package tree

import (
	"slices"
	"strings"

	"transcheck/lang/c/internal/cpp"
)

// This file refuses, by its tokens, the C on which cc would take too long or never end.

// maxElseIfs bounds a chain of `else if`. cc looks each name up through one scope for each link before it.
const maxElseIfs = 10_000

func checkChains(tokens []cpp.Token) error {
	links := []int{0} // by open bracket
	for i, t := range tokens {
		last := len(links) - 1
		switch step := nesting(t.Text); {
		case step > 0:
			links = append(links, 0)
		case step < 0 && last > 0:
			links = links[:last]
		case t.Text == "if" && i > 0 && tokens[i-1].Text == "else":
			links[last]++
			if links[last] > maxElseIfs {
				return t.At.Errorf("a chain may have at most %d of `else if`", maxElseIfs)
			}
		case t.Text == "if":
			links[last] = 0
		}
	}
	return nil
}

// checkComplete refuses a member, or an initialised variable, whose structure has not been defined, such as one that
// holds itself. It ignores scopes, so a tag passes if its latest definition has ended.
func checkComplete(tokens []cpp.Token) error {
	c := completeness{tokens: tokens, defined: map[string]bool{}, tagOf: map[string]string{}}
	for i, t := range tokens {
		tag := c.tagOf[t.Text]
		switch step := nesting(t.Text); {
		case step > 0:
			c.open = append(c.open, i)
			if t.Text == "{" && opensRecord(tokens[:i]) {
				delete(c.defined, c.word(i-1))
			}
		case step < 0 && len(c.open) > 0:
			if start := c.open[len(c.open)-1]; t.Text == "}" {
				c.defined[c.word(start-1)] = true
			}
			c.open = c.open[:len(c.open)-1]
		case c.word(i-1) == "struct" || c.word(i-1) == "union":
			tag = t.Text
		case c.declared > i:
			tag = ""
		case c.word(i+1) == ";" || c.word(i+1) == "," || c.word(i+1) == "[": // it is declared anew
			delete(c.tagOf, t.Text)
			tag = ""
		}
		if tag != "" && !c.defined[tag] {
			if err := c.declarators(i, tag); err != nil {
				return err
			}
		}
	}
	return nil
}

// completeness is what checkComplete knows at some token.
type completeness struct {
	tokens   []cpp.Token
	defined  map[string]bool   // by tag
	tagOf    map[string]string // by typedef of a structure, or of an array of them
	open     []int             // the brackets
	declared int               // the end of the last typedef
}

func (c *completeness) word(i int) string {
	if i < 0 || i >= len(c.tokens) {
		return ""
	}
	return c.tokens[i].Text
}

// declarators checks those that follow the name of an incomplete structure, up to the first initializer.
func (c *completeness) declarators(at int, tag string) error {
	specifiers := map[string]bool{}
	start := at
	for ; isIdentifier(c.word(start-1)) && at-start < maxSpecifiers; start-- {
		specifiers[c.word(start-1)] = true
	}
	open := c.open
	if c.word(start-1) == "(" && takesOperand(c.word(start-2)) && c.word(at+1) == ")" { // typeof(struct s)
		at, open = at+1, open[:len(open)-1]
	}
	if len(open) > 0 && c.word(open[len(open)-1]) != "{" {
		return nil
	}
	inRecord := len(open) > 0 && opensRecord(c.tokens[:open[len(open)-1]])
	for more := true; more; more = c.word(at) == "," {
		var name int
		name, at = c.declarator(at + 1)
		switch {
		case name < 0:
		case specifiers["typedef"]:
			c.tagOf[c.word(name)] = tag
			c.declared = at
		case inRecord || c.word(at) == "=" || c.word(name+1) == "[" && !specifiers["extern"]:
			return c.tokens[name].At.Errorf("the type of %s is incomplete: the members of %s are not known here", c.word(name), tag)
		}
	}
	return nil
}

const maxSpecifiers = 8

// trailingSpecifiers may stand between a type's name and a declarator.
var trailingSpecifiers = []string{"const", "volatile", "typedef", "static", "extern", "register", "inline"}

// declarator returns the token that follows a declarator, and its name; -1 if that is of a pointer or a function.
func (c *completeness) declarator(start int) (name, end int) {
	name = -1
	searching, depth := true, 0
	operandDepth := 0 // within the operand of an attribute, the depth of its parenthesis
	for end = start; end < len(c.tokens); end++ {
		text := c.word(end)
		if text == ";" || text == "{" || depth == 0 && (text == "," || text == "=" || nesting(text) < 0) {
			break
		}
		depth += nesting(text)
		switch {
		case operandDepth > 0 && depth < operandDepth:
			operandDepth = 0
		case operandDepth > 0 || !searching:
		case text == "(" && takesOperand(c.word(end-1)):
			operandDepth = depth
		case text == "(" || takesOperand(text) || slices.Contains(trailingSpecifiers, strings.Trim(text, "_")):
		default:
			searching = false
			if isIdentifier(text) && c.word(end+1) != "(" {
				name = end
			}
		}
	}
	return name, end
}

func isIdentifier(word string) bool {
	return word != "" && (word[0] == '_' || 'a' <= word[0] && word[0] <= 'z' || 'A' <= word[0] && word[0] <= 'Z')
}
