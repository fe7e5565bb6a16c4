// Package skills holds the skills that 'skillz setup' installs.
package skills

import "embed"

// FS has one folder for each skill.
//
//go:embed file-handler file-planning
var FS embed.FS
