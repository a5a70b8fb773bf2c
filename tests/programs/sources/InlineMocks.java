import static org.mockito.Mockito.*;

import java.util.List;
import java.util.StringJoiner;

/** Mockito's inline maker mocks final classes, the JDK's too, by retransforming them and their supertypes. */
public final class InlineMocks {
    int balance(String account) {
        return account.length();
    }

    public static void main(String[] args) {
        InlineMocks ledger = spy(new InlineMocks());
        when(ledger.balance("a")).thenReturn(42);
        StringJoiner joiner = mock(StringJoiner.class);
        when(joiner.length()).thenReturn(9);
        System.out.println(List.of(ledger.balance("a"), ledger.balance("other"), joiner.length()));
        verify(ledger).balance("other");
        System.out.println(List.of(new InlineMocks().balance("real"), new StringJoiner(",").add("x").length()));
    }
}
