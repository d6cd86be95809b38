public import FoundationEssentials

extension Identity {
  /// Loads or makes the identity at a file URL, as the form that takes a path does.
  public init(storedAt url: URL) throws { try self.init(storedAt: url.localPath) }

  /// Replaces whatever is stored at a file URL, as the form that takes a path does.
  @discardableResult
  public static func renew(storedAt url: URL) throws -> Identity { try renew(storedAt: url.localPath) }
}

extension URL {
  package var localPath: String {
    get throws {
      guard isFileURL else { throw NearbyError(.invalidArgument, "'\(self)' is not a file URL") }
      return absoluteURL.path(percentEncoded: false)
    }
  }
}
