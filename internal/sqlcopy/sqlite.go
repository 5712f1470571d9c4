package sqlcopy

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/internal/archive"
)

//go:embed sqlite_tables.sql
var sqliteTables string

//go:embed sqlite_objects.sql
var sqliteObjects string

var (
	// quoted matches what in a statement is not its keywords.
	quoted = regexp.MustCompile("(?s)'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^\\]]*\\]|--[^\n]*|/\\*.*?\\*/")
	// extras matches the parts of a table that SQLite's pragmas do not describe.
	extras = regexp.MustCompile(`(?i)\b(CHECK|COLLATE|DEFERRABLE|ON\s+CONFLICT|AS\s*\()`)
)

func (s *Source) describeSQLite() (err error) {
	if s.tables, err = objects[archive.Table](s.session, sqliteTables); err != nil {
		return err
	}
	for i := range s.tables {
		if err := s.completeSQLite(&s.tables[i]); err != nil {
			return blame(s.tables[i].Name, err)
		}
	}
	s.database.Objects, err = objects[archive.Object](s.session, sqliteObjects)
	return err
}

func (s *Source) completeSQLite(table *archive.Table) error {
	keywords := strings.ToUpper(quoted.ReplaceAllString(table.SQL, " "))
	for _, extra := range extras.FindAllString(keywords, -1) {
		if extra = strings.Join(strings.Fields(extra), " "); strings.HasPrefix(extra, "AS") {
			extra = "GENERATED"
		}
		if !slices.Contains(table.Extras, extra) {
			table.Extras = append(table.Extras, extra)
		}
	}
	for i := range table.Columns {
		column := &table.Columns[i]
		column.Serial = strings.EqualFold(column.Type, "INTEGER") && slices.Equal(table.PrimaryKey, []string{column.Name}) && !strings.Contains(keywords, "ROWID")
		if column.Serial && strings.Contains(keywords, "AUTOINCREMENT") {
			if err := s.each(`SELECT seq FROM sqlite_sequence WHERE name = $1`, []any{table.Name}, func(row []any) error {
				column.Last, _ = row[0].(int64)
				return nil
			}); err != nil {
				return err
			}
		}
		if column.Type = declared(column.Type); column.Type != "" {
			continue
		}
		// SQLite has no opinion of its type, so its values decide.
		column.Type = text
		if err := s.each(`SELECT min(typeof(c)), max(typeof(c)) FROM (SELECT `+quote(column.Name)+` AS c FROM `+quote(table.Name)+`) WHERE c IS NOT NULL HAVING count(*)`, nil,
			func(row []any) error {
				if column.Type = stored[[2]any{row[0], row[1]}]; column.Type == "" {
					column.Type = mixed
				}
				return nil
			}); err != nil {
			return err
		}
	}
	return nil
}

// stored has the type of a column by the first and last, in the alphabet, of its values' types.
var stored = map[[2]any]string{{"integer", "integer"}: integer, {"real", "real"}: float, {"integer", "real"}: numeric, {"text", "text"}: text, {"blob", "blob"}: binary}

// declared follows SQLite's rules of affinity, and Kiln's for booleans and times.
func declared(name string) string {
	name = strings.ToUpper(name)
	for _, rule := range [][2]string{
		{"BOOL", boolean}, {"DATE", instant}, {"TIMESTAMP", instant}, {"INT", integer}, {"CHAR", text}, {"CLOB", text}, {"TEXT", text},
		{"BLOB", binary}, {"BYTEA", binary}, {"REAL", float}, {"FLOA", float}, {"DOUBLE", float}, {"NUMERIC", numeric}, {"DECIMAL", numeric},
	} {
		if strings.Contains(name, rule[0]) {
			return rule[1]
		}
	}
	return ""
}
