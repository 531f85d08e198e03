package ir

// An Option is a setting that a user can give, named by its role. How it is spelled, as a flag or as a field, is for
// the caller to know, so no message of the library spells one.
type Option uint8

// The options that can mend an error.
const (
	NoOption         Option = iota
	OptionDeclare           // the declarations of a formula's metavariables
	OptionSet               // the values of a rule's metavariables
	OptionInput             // the whole input of a run
	OptionLanguage          // the language of a program
	OptionNoAlias           // the assumption that no two arrays overlap
	OptionInclude           // the directories in which to look for C headers
	OptionPrototypes        // the C prototypes of functions in assembly
)

// A Remedy names an option that would mend an error, and the value to give it, if that is known.
type Remedy struct {
	Option Option
	Value  string
}

// MendedBy gives an error its remedy, and returns the error.
func (e *Error) MendedBy(option Option, value string) *Error {
	e.Remedy = Remedy{option, value}
	return e
}
