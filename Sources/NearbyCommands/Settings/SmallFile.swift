import Nearby
import NearbySystem

/// Files of settings, which are read whole.
enum SmallFile {
  /// Nil when there is no such file.
  static func read(_ path: BytePath) throws -> [UInt8]? {
    do {
      return try ignoring(.notFound) {
        try Descriptor(reading: path).readToEnd(limit: CommandLimits.largestSettingsFile)
      }
    } catch {
      throw NearbyError(.systemFailure, "cannot read \(path): \(error)", cause: error)
    }
  }
}
