package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"time"
	"unicode/utf8"
)

// Database begins the tenant's own database. Each of its tables follows.
type Database struct {
	Dialect string `json:"dialect"`
	// Applied has the migrations that made it, oldest first.
	Applied []Applied `json:"applied,omitempty"`
	// Objects are its parts other than tables, in the order in which they can be made.
	Objects []Object `json:"objects,omitempty"`
}

// Applied is a migration that has run.
type Applied struct {
	Plugin string `json:"plugin"`
	Name   string `json:"name"`
}

// Object is an extension, type, sequence, function, constraint, foreign key, index, view, trigger, rule or policy.
type Object struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Table string `json:"table,omitempty"`
	// SQL makes it in the database's dialect. It is empty if the export could not say how.
	SQL string `json:"sql,omitempty"`
	// Columns and Unique describe an index that every dialect can have.
	Columns []string `json:"columns,omitempty"`
	Unique  bool     `json:"unique,omitempty"`
}

// Table describes a table for any dialect. Its rows follow.
type Table struct {
	Name string `json:"name"`
	// SQL makes it in the database's dialect.
	SQL         string       `json:"sql"`
	Columns     []Column     `json:"columns"`
	PrimaryKey  []string     `json:"primary_key,omitempty"`
	Unique      [][]string   `json:"unique,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	// Extras names what else the table has, which only its own dialect can say.
	Extras []string `json:"extras,omitempty"`
}

// Column is a column of a table.
type Column struct {
	Name string `json:"name"`
	// Type is integer, float, numeric, boolean, text, bytes or time, or mixed if its values differ.
	Type    string `json:"type"`
	NotNull bool   `json:"not_null,omitempty"`
	// Default is an expression in the database's dialect.
	Default string `json:"default,omitempty"`
	// Generated says that the database computes its values.
	Generated bool `json:"generated,omitempty"`
	// Serial says that the database numbers the rows, and Last is the last number that it gave.
	Serial bool  `json:"serial,omitempty"`
	Last   int64 `json:"last,omitempty"`
}

// ForeignKey is a reference to another table. With no To it is to that table's primary key.
type ForeignKey struct {
	From     []string `json:"from"`
	Table    string   `json:"table"`
	To       []string `json:"to,omitempty"`
	OnUpdate string   `json:"on_update"`
	OnDelete string   `json:"on_delete"`
}

// Row has a value for each column of the table before it.
type Row []Value

// Value holds nil, a bool, an int64, a float64, a string, a []byte or a time.Time.
type Value struct{ Of any }

// tagged is the JSON of the values that have no form of their own there. One field is set.
type tagged struct {
	Float *string    `json:"float,omitempty"`
	Bytes *[]byte    `json:"bytes,omitempty"`
	Time  *time.Time `json:"time,omitempty"`
	// Text is not UTF-8, which SQLite allows.
	Text *[]byte `json:"text,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) {
	switch of := v.Of.(type) {
	case float64:
		return json.Marshal(tagged{Float: new(strconv.FormatFloat(of, 'g', -1, 64))})
	case []byte:
		return json.Marshal(tagged{Bytes: &of})
	case time.Time:
		return json.Marshal(tagged{Time: &of})
	case string:
		if !utf8.ValidString(of) {
			return json.Marshal(tagged{Text: new([]byte(of))})
		}
	}
	return json.Marshal(v.Of)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	switch {
	case bytes.ContainsAny(data[:1], `ntf"`):
		return json.Unmarshal(data, &v.Of)
	case data[0] != '{':
		if v.Of, err = strconv.ParseInt(string(data[:min(len(data), 32)]), 10, 64); err != nil {
			return errors.New("a value is neither an integer nor of another known form")
		}
		return nil
	}
	var t tagged
	switch err = json.Unmarshal(data, &t); {
	case err != nil:
	case t.Float != nil:
		v.Of, err = strconv.ParseFloat(*t.Float, 64)
	case t.Bytes != nil:
		v.Of = *t.Bytes
	case t.Time != nil:
		v.Of = *t.Time
	case t.Text != nil:
		v.Of = string(*t.Text)
	default:
		err = errors.New("a value is an object of no known form")
	}
	return err
}
