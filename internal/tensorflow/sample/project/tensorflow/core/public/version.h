#ifndef TENSORFLOW_CORE_PUBLIC_VERSION_H_
#define TENSORFLOW_CORE_PUBLIC_VERSION_H_

#define TF_MAJOR_VERSION 0
#define TF_MINOR_VERSION 1
#define TF_PATCH_VERSION 0
#define TF_VERSION_SUFFIX ""

// A build can set this string, which shows that its compiler flags arrived.
#ifndef SAMPLE_NOTE
#define SAMPLE_NOTE ""
#endif

#endif  // TENSORFLOW_CORE_PUBLIC_VERSION_H_
