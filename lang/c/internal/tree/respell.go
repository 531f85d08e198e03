package tree

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"transcheck/lang/c/internal/cpp"
)

// This file spells what gcc accepts and cc does not in a way that means the same to both.

// respell changes the tokens whose spelling depends on their neighbours.
func respell(tokens []cpp.Token) {
	textAt := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return tokens[i].Meaning()
	}
	var inRecord []bool // for each open brace, whether it holds members
	localLabels := 0
	for i := range tokens {
		t := &tokens[i]
		switch text := t.Meaning(); {
		case text == "{":
			inRecord = append(inRecord, opensRecord(tokens[:i]))
		case text == "}" && len(inRecord) > 0:
			inRecord = inRecord[:len(inRecord)-1]
		case text == ";" && len(inRecord) > 0 && inRecord[len(inRecord)-1] &&
			(textAt(i-1) == ";" || textAt(i-1) == "{" || textAt(i-1) == ""): // cc would take it for an int
			t.Text = ""
		case t.Kind == cpp.String && isWide(text):
			for j := i - 1; j >= 0 && tokens[j].Kind == cpp.String && tokens[j].Text[0] == '"'; j-- {
				tokens[j].Text = text[:1] + tokens[j].Text
			}
		case text == ":" && textAt(i+1) == "}": // a label may end a block
			t.Text = ": ;"
		case text == "*" && textAt(i-1) == "[" && textAt(i+1) == "]": // an extent that a prototype leaves open
			t.Text = ""
		case t.Kind == cpp.Name && strings.Trim(text, "_") == "typeof" && textAt(i+1) == "(":
			postponeQualifiers(tokens[i+2:])
		case text == "__label__":
			localLabels++
			renameLocalLabels(tokens[i:], localLabels)
		case text == "enum" && takesOperand(textAt(i+1)):
			postponeAttribute(tokens[i+1:])
		case text == "[" && textAt(i+1) == "[":
			respellAttribute(tokens[i:])
		case (text == "printf" || text == "scanf" || text == "strftime") && textAt(i-1) == "(" && textAt(i+1) == "," &&
			strings.Trim(textAt(i-2), "_") == "format" && (textAt(i-4) == "(" || textAt(i-3) == ","):
			t.Text = "__" + text + "__" // cc would take the name in a format attribute for a function's declaration
		}
	}
}

// renameLocalLabels numbers the labels that the `__label__` at the start of some tokens declares, up to the end of its
// block, since cc has one scope for all the labels of a function.
func renameLocalLabels(tokens []cpp.Token, number int) {
	declared, isDeclaring, depth := map[string]bool{}, true, 0
	for i := 1; i+1 < len(tokens) && depth >= 0; i++ {
		before, text, after := tokens[i-1].Meaning(), tokens[i].Meaning(), tokens[i+1].Meaning()
		depth += nesting(text)
		isDeclaring = isDeclaring && text != ";" || text == "__label__" && depth > 0
		if tokens[i].Kind != cpp.Name || text == "__label__" {
			continue
		}
		if isDeclaring && depth == 0 {
			declared[text] = true
		}
		isLabel := isDeclaring || before == "goto" || before == "&&" || after == ":" && beforeStatements[before]
		if declared[text] && isLabel {
			tokens[i].Text = text + "__" + strconv.Itoa(number)
		}
	}
}

var beforeStatements = setOf("; { } : ) else do")

// byteInCharacter matches an escape, or else one character.
var byteInCharacter = regexp.MustCompile(`(?s)\\x[[:xdigit:]]+|\\[0-7]{1,3}|\\?.`)

// bytesOfCharacter returns the bytes between the quotes of a character constant that has no prefix.
func bytesOfCharacter(text string) (all []byte) {
	const letters, meanings = "abefnrtv", "\a\b\x1b\f\n\r\t\v"
	for _, one := range byteInCharacter.FindAllString(text[1:len(text)-1], -1) {
		escape, isEscape := strings.CutPrefix(one, `\`)
		if one == `\u` || one == `\U` {
			return nil // these are left to cc
		}
		digits, base := escape, 8
		if hexadecimal, ok := strings.CutPrefix(escape, "x"); ok {
			digits, base = hexadecimal, 16
		}
		code, err := strconv.ParseUint(digits, base, 64)
		switch letter := strings.Index(letters, escape); {
		case isEscape && err == nil:
			all = append(all, byte(code))
		case isEscape && letter >= 0:
			all = append(all, meanings[letter])
		default:
			all = append(all, escape...)
		}
	}
	return all
}

// isWide reports whether a string starts with L, u or U.
func isWide(text string) bool { return text[0] != '"' && text[1] == '"' }

// opensRecord reports whether some tokens end in `struct` or `union`, perhaps with attributes and a tag.
func opensRecord(before []cpp.Token) bool {
	last := len(before) - 1
	isKeyword := func() bool { return last >= 0 && (before[last].Text == "struct" || before[last].Text == "union") }
	if last >= 0 && before[last].Kind == cpp.Name && !isKeyword() {
		last--
	}
	for last > 0 && before[last].Text == ")" && before[last-1].Text == ")" {
		depth := -1
		for last--; last >= 0 && depth < 0; last-- {
			depth += nesting(before[last].Text)
		}
		if last >= 0 && takesOperand(before[last].Text) {
			last--
		}
	}
	return isKeyword()
}

// postponeQualifiers turns the `const T` that starts some tokens into `T const`, which alone cc reads after typeof.
func postponeQualifiers(tokens []cpp.Token) {
	qualifiers := slices.IndexFunc(tokens, func(t cpp.Token) bool { return t.Text != "const" && t.Text != "volatile" })
	if qualifiers <= 0 || tokens[qualifiers].Kind != cpp.Name || takesOperand(tokens[qualifiers].Text) {
		return
	}
	end := qualifiers + 1
	if word := tokens[qualifiers].Text; word == "struct" || word == "union" || word == "enum" {
		end++
	}
	if end >= len(tokens) || tokens[end-1].Kind != cpp.Name {
		return
	}
	for i, t := range slices.Concat(tokens[qualifiers:end], tokens[:qualifiers]) {
		tokens[i].Text = t.Text
	}
}

// postponeAttribute moves the attribute that starts some tokens behind the list of enumerators that follows it, which is
// where cc reads it.
func postponeAttribute(tokens []cpp.Token) {
	var ends []int // of the attribute, then of the list
	depth := 0
	for i := 0; i < len(tokens) && len(ends) < 2 && tokens[i].Text != ";"; i++ {
		step := nesting(tokens[i].Meaning())
		depth += step
		if step < 0 && depth == 0 {
			ends = append(ends, i+1)
		}
	}
	if len(ends) < 2 || tokens[ends[1]-1].Meaning() != "}" {
		return
	}
	for i, t := range slices.Concat(tokens[ends[0]:ends[1]], tokens[:ends[0]]) {
		tokens[i].Text, tokens[i].Kind = t.Text, t.Kind
	}
}

const attributeStart = "__attribute__ ("

// respellAttribute turns the `[[gnu::name(…)]]` that starts some tokens into `__attribute__((name(…)))`.
func respellAttribute(tokens []cpp.Token) {
	depth := 0
	for i := range tokens {
		t := &tokens[i]
		text := t.Meaning()
		depth += nesting(text)
		switch {
		case text == "[" && depth <= 2:
			t.Text = "("
		case text == "]" && depth <= 1:
			t.Text = ")"
		case depth == 2 && (text == ":" || strings.Trim(text, "_") == "gnu"):
			t.Text = ""
		}
		if depth == 0 {
			break
		}
	}
	tokens[0].Text = attributeStart
}

// parserSpelling returns a token as cc reads it.
func parserSpelling(t *cpp.Token) (string, error) {
	switch text := t.Meaning(); {
	case t.Kind == cpp.Pragma && pragmaName(text) == "pack":
		return "\n#pragma " + text + "\n", nil
	case t.Kind == cpp.Pragma:
		return "", nil
	case t.Kind == cpp.Other && strings.ContainsAny(text, `"'`):
		return "", t.At.Errorf("this quotation is not closed on its line")
	case t.Kind == cpp.Other || text == "#" || text == "##":
		return "", t.At.Errorf("stray %q in the program", text)
	case t.Kind == cpp.Character && text[0] == '\'' && len(bytesOfCharacter(text)) > 1:
		var value int32 // as in gcc, several bytes make an int, the last of them the lowest
		for _, c := range bytesOfCharacter(text) {
			value = value<<8 | int32(c)
		}
		return fmt.Sprintf("((int)%d)", value), nil
	case t.Kind == cpp.Character && text[0] == 'U':
		return "((unsigned)L" + text[1:] + ")", nil
	case t.Kind == cpp.Character && strings.HasPrefix(text, "u'"):
		return "((unsigned short)L" + text[1:] + ")", nil
	case t.Kind == cpp.String && isWide(text): // see [converter.wideString]
		return "L" + text[1:], nil
	default:
		return text, nil
	}
}
