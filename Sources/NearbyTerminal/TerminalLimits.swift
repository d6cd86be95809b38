/// Every bound of the terminal library, with its reason.
enum TerminalLimits {
  /// Updates within this time share one frame, so many transfers cost no more to draw than one.
  static let frameInterval: Duration = .milliseconds(50)
  /// An ESC that nothing follows for this long is the Escape key, not the start of an arrow key.
  static let escapeDelay: Duration = .milliseconds(50)
  /// Keys are dropped for this long after a dialog is withdrawn: they were meant for it, not for the next.
  static let replacementDelay: Duration = .milliseconds(500)
  /// How often a background job with something to show looks whether it has the terminal again. A shell
  /// sends no signal when it brings a running job to the foreground.
  static let foregroundCheckInterval: Duration = .milliseconds(500)
  /// A pipe gets a progress line for each tenth of the work, but no more often than this.
  static let shortestLogInterval: Duration = .seconds(1)
  /// A pipe gets a progress line at least this often while the work moves, so that it shows life.
  static let longestLogInterval: Duration = .seconds(30)
  /// Bars grow no wider than this, beyond which the eye loses the row.
  static let widestBar: Int = 100
  /// A picker scrolls beyond this many rows.
  static let pickerRows: Int = 12
  /// A tree scrolls beyond this many rows, which leave a terminal of 24 some of its history.
  static let treeRows: Int = 18
  /// Its rows grow no wider than a bar does.
  static let treeColumns: Int = widestBar
  /// A typed line takes no more bytes than this; the kernel's own line editor stops at 4,095.
  static let typedLineLength: Int = 16_384
  /// A line from a pipe is split after this many bytes, so that endless input takes bounded memory.
  static let pipedLineLength: Int = 1 << 20
  /// A key's escape sequence is dropped beyond this many bytes; real ones have fewer than ten.
  static let escapeSequenceLength: Int = 32
}
