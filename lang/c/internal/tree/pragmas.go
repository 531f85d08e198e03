package tree

import (
	"regexp"
	"slices"
	"strings"

	"transcheck/lang/c/internal/cpp"
	"transcheck/lang/c/internal/toolchain"
)

// A Pragma is a #pragma or a _Pragma. Its span is the directive, or the outermost macro call that made it.
type Pragma struct {
	Span
	Text string // what follows the word `pragma`
}

// IsParallel reports whether p is one of OpenMP or OpenACC, which speak of all of the next statement.
func (p Pragma) IsParallel() bool {
	name := pragmaName(p.Text)
	return name == "omp" || name == "acc"
}

// DeniesDependences reports whether p lets the compiler take the iterations of the next loop to be independent.
func (p Pragma) DeniesDependences() bool {
	words := pragmaWords(p.Text)
	return slices.Contains(words, "ivdep") || slices.Contains(words, "assume_safety")
}

var (
	clause      = regexp.MustCompile(`(\w+)\s*\(((?:[^()]|\([^()]*\))*)`)
	listClauses = setOf("private firstprivate lastprivate shared reduction")
)

// Operands returns the words in the clauses of p: those whose values it may read, and those that it only lists.
func (p Pragma) Operands() (read, listed []string) {
	for _, match := range clause.FindAllStringSubmatch(p.Text, -1) {
		if words := wordInString.FindAllString(match[2], -1); listClauses[match[1]] {
			listed = append(listed, words...)
		} else {
			read = append(read, words...)
		}
	}
	return read, listed
}

// notePragmas records where the file has pragmas and uses __LINE__, and refuses a pragma that changes what C means.
// The parser honours `pack`.
func (f *File) notePragmas(preprocessed *cpp.Result) error {
	for _, t := range preprocessed.Tokens {
		if t.Kind != cpp.Pragma {
			continue
		}
		if effect := pragmaEffect(t.Text, f.Dialect); effect != "" && (!t.At.File.System || !isForIntrinsics(t.Text)) {
			return t.At.Errorf("`#pragma %s` %s, which is not modelled", t.Text, effect)
		}
		if t.At.File == preprocessed.Main {
			f.Pragmas = append(f.Pragmas, Pragma{spanAt(t.At), t.Text})
		}
	}
	for _, at := range preprocessed.LineUses {
		if at.File == preprocessed.Main {
			f.LineUses = append(f.LineUses, spanAt(at))
		}
	}
	return nil
}

// isForIntrinsics reports whether a pragma is one that the compiler's own headers set around their functions.
func isForIntrinsics(text string) bool {
	return strings.HasPrefix(text, "GCC target") || strings.HasPrefix(text, "clang attribute") ||
		pragmaName(text) == "float_control"
}

func spanAt(at cpp.Place) Span { return Span{Start: int(at.Start), End: int(at.End)} }

func pragmaWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(` (),"`, r) })
}

func pragmaName(text string) string {
	return append(pragmaWords(text), "")[0]
}

// pragmaEffect says how a pragma changes the meaning of the code after it, if it does.
func pragmaEffect(text string, dialect toolchain.Dialect) string {
	words := append(pragmaWords(text), "", "", "")
	switch words[0] {
	case "weak", "redefine_extname":
		return "lets a name stand for another definition"
	case "scalar_storage_order", "ms_struct", "options":
		return "changes the layout of structures"
	case "float_control":
		return "changes float results"
	}
	switch words[0] + " " + words[1] {
	case "STDC FP_CONTRACT", "STDC FENV_ACCESS", "STDC CX_LIMITED_RANGE", "STDC FLOAT_CONST_DECIMAL64":
		if words[2] == "ON" {
			return "changes float results"
		}
	case "STDC FENV_ROUND", "clang fp":
		if words[3] != "off" {
			return "changes float results"
		}
	case "clang attribute":
		return "gives attributes to the declarations after it"
	case "GCC target":
		if regexp.MustCompile(`fma|avx512|arch=|fpmath|no-sse2?\b`).MatchString(text) {
			return "may change float results"
		}
	case "GCC optimize":
		if !toolchain.KeepMeaning(optimizeFlags(words[2:]), dialect) {
			return "may change what C means"
		}
	}
	return ""
}

// optimizeFlags returns the flags that the operands of `#pragma GCC optimize` stand for.
func optimizeFlags(operands []string) (flags []string) {
	for _, operand := range operands {
		switch {
		case operand == "":
		case operand[0] == '-':
			flags = append(flags, operand)
		case operand[0] == 'O':
			flags = append(flags, "-"+operand)
		case '0' <= operand[0] && operand[0] <= '9':
			flags = append(flags, "-O"+operand)
		default:
			flags = append(flags, "-f"+operand)
		}
	}
	return flags
}
