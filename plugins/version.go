package plugins

import (
	"time"
)

// Version is one upload of a plugin. It never changes.
type Version struct {
	Plugin        string    `json:"plugin"`
	Number        int       `json:"number" doc:"Counts from 1 for each plugin."`
	Active        bool      `json:"active" doc:"Whether this is the version that serves."`
	CanaryPercent int       `json:"canary_percent,omitempty" doc:"Its share of the calls, if it is the canary."`
	CreatedAt     time.Time `json:"created_at"`
	Manifest      *Manifest `json:"manifest"`
	Files         []File    `json:"files"`
}

// File is one file of a version. Files are stored once for each tenant, under their digest.
type File struct {
	Name   string `json:"name"`
	Digest string `json:"digest" doc:"SHA-256, in hex."`
	Size   int64  `json:"size"`
}

// Module returns the file that the manifest names as the module.
func (v *Version) Module() File {
	for _, file := range v.Files {
		if file.Name == v.Manifest.Module {
			return file
		}
	}
	return File{}
}

// VersionPage is a run of a plugin's versions, newest first.
type VersionPage struct {
	Versions []Version `json:"versions"`
	Cursor   string    `json:"cursor,omitempty" doc:"Pass it back for the next page. Absent on the last."`
}

// Plugin is a named guest program.
type Plugin struct {
	Name            string    `json:"name"`
	ActiveVersion   int       `json:"active_version,omitempty" doc:"Absent when no version serves."`
	PreviousVersion int       `json:"previous_version,omitempty" doc:"What a rollback switches to."`
	CanaryVersion   int       `json:"canary_version,omitempty"`
	CanaryPercent   int       `json:"canary_percent,omitempty"`
	LatestVersion   int       `json:"latest_version"`
	UpdatedAt       time.Time `json:"updated_at"`
}

// Page is a run of plugins in name order.
type Page struct {
	Plugins []Plugin `json:"plugins"`
	Cursor  string   `json:"cursor,omitempty" doc:"Pass it back for the next page. Absent on the last."`
}

// CanaryRequest gives a version a share of its plugin's calls.
type CanaryRequest struct {
	Percent int `json:"percent" doc:"From 1 to 99."`
}
