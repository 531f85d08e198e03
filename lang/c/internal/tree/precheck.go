package tree

import "transcheck/lang/c/internal/cpp"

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
// holds itself. It ignores scopes, so a tag that any of them has defined passes.
func checkComplete(tokens []cpp.Token) error {
	word := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return tokens[i].Text
	}
	isRecord := func(i int) bool { return word(i) == "struct" || word(i) == "union" }
	defined := map[string]bool{}
	tagOf := map[string]string{} // by typedef
	var open []int               // brackets
	for i, t := range tokens {
		tag := tagOf[t.Text]
		switch step := nesting(t.Text); {
		case step > 0:
			open = append(open, i)
		case step < 0 && len(open) > 0:
			if start := open[len(open)-1]; t.Text == "}" {
				defined[word(start-1)] = true
			}
			open = open[:len(open)-1]
		case word(i-3) == "typedef" && isRecord(i-2) && word(i+1) == ";":
			tagOf[t.Text] = word(i - 1)
		case isRecord(i - 1):
			tag = t.Text
		case word(i+1) == ";" || word(i+1) == "," || word(i+1) == "[": // it is declared anew
			delete(tagOf, t.Text)
		}
		if tag == "" || defined[tag] || nesting(t.Text) != 0 || !isIdentifier(word(i+1)) {
			continue
		}
		inRecord := len(open) > 0 && word(open[len(open)-1]) == "{" &&
			(isRecord(open[len(open)-1]-1) || isRecord(open[len(open)-1]-2))
		if after := word(i + 2); after == "=" || after == "[" && word(i-2) != "extern" || after == ";" && inRecord {
			return tokens[i+1].At.Errorf("the type of %s is incomplete: the members of %s are not known here", word(i+1), tag)
		}
	}
	return nil
}

func isIdentifier(word string) bool {
	return word != "" && (word[0] == '_' || 'a' <= word[0] && word[0] <= 'z' || 'A' <= word[0] && word[0] <= 'Z')
}
