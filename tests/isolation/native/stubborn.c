/* Native code that no signal ends, for Stubborn.java. */
#include <jni.h>
#include <unistd.h>

JNIEXPORT void JNICALL Java_Stubborn_awaitFile(JNIEnv *env, jclass cls, jstring path)
{
    (void)cls;
    const char *text = (*env)->GetStringUTFChars(env, path, NULL);
    while (access(text, F_OK) != 0)
        usleep(10000);
    (*env)->ReleaseStringUTFChars(env, path, text);
}
