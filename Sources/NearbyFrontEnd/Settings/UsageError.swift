/// A command line or `config` file that cannot be followed. It ends the command with status 2.
package struct UsageError: Error, Equatable {
  let message: String

  package init(_ message: String) {
    self.message = message
  }

  /// Throws the message of the first rule that is broken.
  static func checking(_ rules: [(isBroken: Bool, message: String)]) throws(UsageError) {
    if let rule = rules.first(where: \.isBroken) { throw UsageError(rule.message) }
  }
}
