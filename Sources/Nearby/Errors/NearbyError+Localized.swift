public import FoundationEssentials
package import NearbySystem

extension NearbyError: LocalizedError {
  /// The message, which makes it the `localizedDescription` too.
  public var errorDescription: String? { message }
}

// The usual causes of a NearbyError.

extension SystemError: LocalizedError {
  package var errorDescription: String? { description }
}

extension MalformedData: LocalizedError {
  package var errorDescription: String? { description }
}
