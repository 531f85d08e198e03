package bril

import (
	"strconv"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
)

// A namespace hands out names that differ. For each that is taken, it holds the last suffix tried on it.
type namespace map[string]int

// fresh takes name, or if that is taken, name with a number after it.
func (ns namespace) fresh(name string) string {
	made := name
	for ns[made] > 0 {
		ns[name]++
		made = name + "_" + strconv.Itoa(ns[name])
	}
	ns[made] = 1
	return made
}

// irNames spells distinct Bril names as distinct names of .ir. Those that need no change keep their spelling.
func irNames(names []string, spell func(string) string) []string {
	ns, made := namespace{}, make([]string, len(names))
	for i, name := range names {
		if spell(name) == name {
			made[i] = ns.fresh(name)
		}
	}
	for i, name := range names {
		if made[i] == "" {
			made[i] = ns.fresh(spell(name))
		}
	}
	return made
}

func irName(name string) string {
	name = strings.Map(func(c rune) rune {
		if c < 0x80 && (isLetter(byte(c)) || isDigit(byte(c))) {
			return c
		}
		return '_'
	}, name)
	switch {
	case isDigit(name[0]) || name == "_":
		return "v" + name
	case text.IsReserved(name):
		return name + "_"
	}
	return name
}

// irFuncName is irName for a function, which must not hide a builtin or a conversion.
func irFuncName(name string) string {
	name = irName(name)
	if ir.BasicNamed(name) != nil || ir.IsBuiltinName(name) {
		return name + "_"
	}
	return name
}
