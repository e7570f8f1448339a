import jakarta.servlet.http.*;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;

public class Counter extends HttpServlet {
    static final AtomicInteger REQUESTS = new AtomicInteger();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("text/plain; charset=UTF-8");
        response.getWriter().print(request.getParameter("word") + " " + REQUESTS.incrementAndGet());
    }
}
