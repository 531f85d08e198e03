package port

import (
	"slices"
	"strings"
)

// Another machine's assembly can look like ours and mean something else, so the #ifs around a statement are read
// for what they say of the target.

// A truth is the value of a condition on x86-64, in three-valued logic: && is the minimum, and || the maximum.
type truth int

const (
	never truth = iota
	maybe
	always
)

var negation = [...]truth{never: always, maybe: maybe, always: never}

var (
	ourMachine    = []string{"x86_64", "amd64", "m_x64", "m_amd64"}
	otherMachines = []string{
		"i386", "i486", "i586", "i686", "m_ix86", "arm", "thumb", "aarch64", "arm64", "m_arm", "m_arm64", "ppc", "ppc64",
		"powerpc", "powerpc64", "mips", "mips64", "riscv", "sparc", "sparcv9", "s390", "s390x", "alpha", "ia64", "hppa",
		"m68k", "mc68000", "sh", "loongarch", "loongarch64", "avr", "xtensa", "vax",
	}
)

// onAMD64 evaluates the words of an #if, #ifdef, #ifndef, #elif or #else.
func onAMD64(words []token) truth {
	switch name := words[0].text; {
	case name == "else":
		return maybe
	case strings.HasSuffix(name, "ndef"):
		return negation[condition(words[1:], 0)]
	}
	return condition(words[1:], 0)
}

const maxConditionDepth = 100

func condition(words []token, depth int) truth {
	if len(words) == 0 || depth > maxConditionDepth {
		return maybe
	}
	for _, sign := range []string{"|", "&"} {
		parts := slices.DeleteFunc(split(words, sign), func(part []token) bool { return len(part) == 0 })
		if len(parts) < 2 {
			continue
		}
		values := make([]truth, len(parts))
		for i, part := range parts {
			values[i] = condition(part, depth+1)
		}
		if sign == "|" {
			return slices.Max(values)
		}
		return slices.Min(values)
	}
	switch first := words[0].text; {
	case first == "!":
		return negation[condition(words[1:], depth+1)]
	case first == "defined":
		return condition(words[1:], depth+1)
	case first == "(" && words[len(words)-1].text == ")":
		return condition(words[1:len(words)-1], depth+1)
	case len(words) > 1:
		return maybe
	case first == "0":
		return never
	}
	switch name := strings.ToLower(strings.Trim(words[0].text, "_")); {
	case slices.Contains(ourMachine, name):
		return always
	case slices.Contains(otherMachines, name):
		return never
	}
	return maybe
}
