package bodies

// BlobInfoHeader carries the JSON of an object's blob.Info, in base64, beside a download.
const BlobInfoHeader = "Kiln-Blob-Info"
