/// The body of `prepare-upload`: a sender's offer.
struct PrepareUploadRequest: JSONMessage {
  struct File: JSONMessage {
    struct Metadata: JSONMessage {
      /// In the form of RFC 3339.
      var modified: String?
    }

    var id: String?
    /// A path with slashes: folders have no entries of their own.
    var fileName: String
    var size: UInt64
    var fileType: String?
    var sha256: String?
    /// The whole of a text message.
    var preview: String?
    var metadata: Metadata?
  }

  var info: DeviceInfo
  /// By ID.
  var files: [String: File]
}

/// The answer to an offer of files.
struct PrepareUploadResponse: JSONMessage {
  var sessionId: String
  /// A token for the ID of each file that is wanted.
  var files: [String: String]
}
