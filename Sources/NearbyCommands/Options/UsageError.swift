/// A command line or `config` file that cannot be followed. It ends the command with status 2.
struct UsageError: Error, Equatable {
  let message: String

  init(_ message: String) {
    self.message = message
  }
}
