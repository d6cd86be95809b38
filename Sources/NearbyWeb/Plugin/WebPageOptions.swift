/// How a page is served.
package struct WebPageOptions: Sendable {
  package enum Address: Sendable {
    case newForEachRun
    /// The same token and port each run. What a sender publishes never has one: a link must not outlive its files.
    case kept
    /// A new token, which is kept from now on.
    case renewed
  }

  /// It must be free. Nil is the usual one, or for an address that is not kept any free one if that is taken.
  package var port: UInt16?
  package var address: Address = .newForEachRun
  package var usesHTTPS: Bool = true
  /// Whether a page of downloads ends once all of its source has been downloaded.
  package var endsWhenTaken: Bool = false

  package init(port: UInt16? = nil) { self.port = port }
}
